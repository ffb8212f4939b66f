import asyncio
import datetime
import decimal
import enum
import os
import uuid

import pytest
import sqlalchemy as sa
from filterc import Filter, FilterError, Scope, Target, testing
from filterc.integrations.sqlalchemy import where
from manual import check_quick_start
from sqlalchemy import orm
from sqlalchemy.dialects import mysql, postgresql
from sqlalchemy.ext.asyncio import create_async_engine

OWNER = uuid.UUID(int=10)
JSON = sa.JSON().with_variant(postgresql.JSONB(), "postgresql")


class Status(enum.Enum):
    stable = 1
    draft = 2


class Base(orm.DeclarativeBase):
    pass


class Doc(Base):
    __tablename__ = "alchemy_docs"
    id = orm.mapped_column(sa.Integer, primary_key=True)
    parent_id = orm.mapped_column(sa.ForeignKey("alchemy_docs.id"))
    year = orm.mapped_column("Jahr %", sa.SmallInteger)
    value = orm.mapped_column(sa.String(20))
    created = orm.mapped_column(sa.DateTime)
    price = orm.mapped_column(sa.Numeric(9, 2))
    score = orm.mapped_column(sa.REAL)
    status = orm.mapped_column(sa.Enum(Status))
    owner = orm.mapped_column(sa.Uuid)
    picture = orm.mapped_column(sa.LargeBinary)
    meta = orm.mapped_column("metadata", JSON)
    children = orm.relationship("Doc")


def address(driver):
    return f"postgresql+{driver}://" + os.environ["FILTERC_POSTGRES_URL"].partition("://")[2]


@pytest.fixture(params=["postgresql", "sqlite"])
def session(request, tmp_path):
    engine = sa.create_engine(
        address("psycopg") if request.param == "postgresql" else f"sqlite:///{tmp_path}/db"
    )
    Base.metadata.create_all(engine)
    with orm.Session(engine) as session:
        first = Doc(
            id=1, year=2024, value="a", price=decimal.Decimal("19.99"), score=0.1, owner=OWNER
        )
        first.created, first.status = datetime.datetime(2024, 3, 1, 10, 0, 0, 5), Status.draft
        first.meta = {"a :b%?$1": "x", "größe": [1, 10]}
        session.add_all([first, Doc(id=2, parent_id=1, year=1, meta={"größe": 2}), Doc(id=3)])
        session.commit()
        yield session
    Base.metadata.drop_all(engine)
    engine.dispose()


def ids(session, *clauses):
    return session.scalars(sa.select(Doc.id).where(*clauses).order_by(Doc.id)).all()


def test_the_types_come_from_the_mapping(session):
    for filter in [
        "year > 1.5",
        'value = "a"',
        'created = "2024-03-01T10:00:00Z"',
        'created >= "2024"',
        "price = 19.99",
        "score = 0.1",
        'status < "e"',
        f'owner = "{OWNER}"',
        {"a :b%?$1": "x"},
        "`größe` > 9",
    ]:
        assert (ids(session, where(filter, Doc)), ids(session, ~where(filter, Doc))) == (
            [1],
            [2, 3],
        ), filter
    assert (
        ids(session, where({"Jahr %": 1}, Doc.__table__))
        == ids(session, where({"größe": 2}, Doc.meta))
        == [2]
    )
    assert ids(session, where({}, Doc)) == [1, 2, 3]


def test_joins_aliases_and_two_filters_in_one_statement(session):
    child, other = orm.aliased(Doc), Doc.__table__.alias()
    joined = sa.select(child.id).join_from(Doc, child, child.parent_id == Doc.id)
    assert session.scalars(
        joined.where(where("year = 2024", Doc), where("year = 1", child))
    ).all() == [2]
    assert session.scalar(sa.select(sa.func.count()).where(where("`größe` exists", other))) == 2
    assert ids(session, sa.or_(where("year = 1", Doc), where("not year exists", Doc))) == [2, 3]
    eager = (
        sa.select(Doc)
        .options(orm.joinedload(Doc.children))
        .where(where("year = 2024", Doc))
        .limit(1)
    )
    assert [child.id for child in session.scalars(eager).unique().one().children] == [2]
    assert (
        session.execute(sa.update(Doc).where(where("`größe` = 2", Doc)).values(year=5)).rowcount
        == 1
    )


def test_the_statement_cache_never_reuses_values(session):
    assert [ids(session, where({"year": year}, Doc)) for year in (2024, 1, 7, 2024)] == [
        [1],
        [2],
        [],
        [1],
    ]
    for year, expected in [(2024, [1]), (1, [2])]:
        criteria = orm.with_loader_criteria(Doc, where({"year": year}, Doc))
        assert session.scalars(sa.select(Doc.id).options(criteria)).all() == expected


def test_a_clause_that_was_used_follows_an_alias(session):
    clause = where(Scope({"year": 2024}), Doc)
    assert ids(session, clause) == [1]
    other = orm.aliased(Doc)
    criteria = orm.with_loader_criteria(Doc, clause, include_aliases=True)
    assert session.scalars(sa.select(other.id).options(criteria)).all() == [1]
    assert ids(session, clause) == [1]


def test_statements_are_cached_by_filter(session):
    def run(year):
        result = session.connection().execute(sa.select(Doc.id).where(where({"year": year}, Doc)))
        return result.context.cache_hit.name, result.scalars().all()

    assert [run(year) for year in (2024.0, 1, 2024)][2] == ("CACHE_HIT", [1])
    assert run(1) == ("CACHE_HIT", [2])


def test_loaders_and_lambdas_take_a_clause(session):
    for year, children, own in [(1, [2], [2]), (2024, [], [1]), (1, [2], [2])]:
        clause = where({"year": year}, Doc)
        for load in (orm.selectinload, orm.joinedload, orm.lazyload):
            session.expunge_all()
            query = sa.select(Doc).where(Doc.id == 1).options(load(Doc.children.and_(clause)))
            parent = session.scalars(query).unique().one()
            assert [child.id for child in parent.children] == children, load
        assert session.scalars(in_lambda(clause)).all() == own
    session.expunge_all()


def in_lambda(clause):
    return sa.lambda_stmt(lambda: sa.select(Doc.id).where(clause))


@pytest.mark.parametrize(
    "filter", ["year = 2024", "year > 2000", "`größe` = 2", 'created >= "2024"', "price < 20"]
)
def test_every_negation_keeps_the_rows_without_the_field(session, filter):
    clause = where(filter, Doc)
    others = sorted({1, 2, 3} - set(ids(session, clause)))
    assert 0 < len(others) < 3
    for negated in (
        ~clause,
        sa.not_(sa.and_(clause, Doc.id > 0)),
        sa.not_(sa.or_(clause, Doc.id < 0)),
        clause == sa.false(),
        clause.is_(False),
        ~~~clause,
    ):
        assert ids(session, negated) == others


def test_async(session):
    async def run():
        url = session.bind.url
        engine = create_async_engine(
            address("asyncpg") if url.host else url.set(drivername="sqlite+aiosqlite")
        )
        async with engine.connect() as connection:
            clause = where(
                {"a :b%?$1": "x", "created": {"$gte": "2024"}, "price": {"$lt": 20}}, Doc
            )
            found = (await connection.scalars(sa.select(Doc.id).where(clause))).all()
        await engine.dispose()
        return found

    assert asyncio.run(run()) == [1]


def test_the_suite(session):
    def load(documents):
        session.rollback()
        session.execute(sa.delete(Doc))
        session.add_all(
            Doc(id=id, meta=Target("postgres").encode(each)) for id, each in enumerate(documents)
        )
        session.commit()

    testing.check(
        load, lambda filter: ids(session, where(Filter.from_json(filter), Doc.meta)), random=100
    )


def test_what_has_no_place_is_refused():
    with pytest.raises(FilterError, match="cannot test the type LargeBinary"):
        where({"picture": {"$ne": 1}}, Doc)
    with pytest.raises(FilterError, match="no column holds it"):
        where({"yaer": {"$ne": 1}}, sa.table("t", sa.column("year", sa.Integer)))
    with pytest.raises(TypeError, match="JSON column"):
        where({}, Doc.year)
    with pytest.raises(sa.exc.CompileError, match="mysql"):
        where({}, Doc).compile(dialect=mysql.dialect())


def test_the_quick_start():
    check_quick_start("sqlalchemy")
