//! An e-mail, with its sender, recipients, date, subject and the names of its attachments as metadata.

use anyhow::{Context, Result};
use mail_parser::{Address, MessageParser, MimeHeaders, PartType};

use super::{Extracted, Losses, html, losses, marks, utc};

pub fn read(bytes: &[u8], losses: &mut Losses) -> Result<Extracted> {
    let mut bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).to_vec();
    if !bytes.contains(&b'\n') {
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    let message = MessageParser::new().parse(&bytes);
    let message = message
        .filter(|message| message.from().is_some() || message.content_type().is_some())
        .context("it is no e-mail")?;
    let date = message.date().filter(|date| date.is_valid());
    let date =
        date.and_then(|date| jiff::Timestamp::from_second(date.to_timestamp()).ok()).map(utc);

    let mut blocks = Vec::from_iter(message.subject().map(|subject| marks::heading(1, subject)));
    let attachments = message.attachments().map(|own| own.attachment_name());
    let attachments: Vec<_> = attachments.map(|name| name.unwrap_or("without a name")).collect();
    let has_attachments = !attachments.is_empty();
    let head = [
        ("From", shown(message.from())),
        ("To", shown(message.to())),
        ("Cc", shown(message.cc())),
        ("Date", date.clone()),
        ("Attachments, which were not read", has_attachments.then(|| attachments.join(", "))),
    ];
    let lines = head.into_iter().filter_map(|(label, value)| Some(format!("{label}: {}", value?)));
    blocks.push(lines.collect::<Vec<_>>().join("\n"));
    // These are the plain parts too, where there is no HTML.
    for part in message.html_bodies() {
        if part.is_encoding_problem {
            losses.warn("a part of it has a broken encoding".into());
        }
        match &part.body {
            PartType::Html(page) => {
                let mut read = html::read(page, html::Viewer::Mail, losses);
                blocks.extend(read.pages.pop().map(|page| page.text))
            }
            PartType::Text(text) => blocks.push(text.replace("\r\n", "\n")),
            _ => losses.unread(losses::PICTURES),
        }
    }
    for name in &attachments {
        losses.warn(format!("the attachment {name:.100} was not read"));
    }

    let mut extracted = Extracted::of_text(blocks.join("\n\n"));
    let list = |field| Some(addresses(field)).filter(|all| !all.is_empty()).map(Into::into);
    let fields = [
        ("from", addresses(message.from()).into_iter().next().map(Into::into)),
        ("to", list(message.to())),
        ("cc", list(message.cc())),
        ("date", date.map(Into::into)),
        ("subject", message.subject().map(Into::into)),
        ("attachments", has_attachments.then(|| attachments.into())),
    ];
    let given = fields.into_iter().filter_map(|(name, value)| Some((name.into(), value?)));
    extracted.metadata.extend(given);
    Ok(extracted.titled())
}

/// In lower case, since a filter compares exactly.
fn addresses(field: Option<&Address<'_>>) -> Vec<String> {
    let all = field.iter().flat_map(|all| all.iter());
    all.filter_map(|one| Some(one.address()?.to_lowercase())).collect()
}

fn shown(field: Option<&Address<'_>>) -> Option<String> {
    let one = |one: &mail_parser::Addr<'_>| match (one.name(), one.address()) {
        (Some(name), Some(address)) => format!("{name} <{address}>"),
        (name, address) => name.or(address).unwrap_or_default().to_owned(),
    };
    Some(field?.iter().map(one).collect::<Vec<_>>().join(", "))
}
