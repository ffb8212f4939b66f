//! Matching allocates nothing, and refusing a huge filter little.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use filterc::{Code, Filter, Matcher};
use serde_json::json;

thread_local! {
    /// Bytes this thread holds, and the most it has held.
    static BYTES: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

fn count(change: isize) {
    let (held, peak) = BYTES.get();
    BYTES.set((held + change, peak.max(held + change)));
}

// SAFETY: every call is passed on to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn peak_bytes(work: impl FnOnce()) -> isize {
    BYTES.set((0, 0));
    work();
    BYTES.get().1
}

#[test]
fn matching_does_not_allocate() {
    fn shareable(matcher: Matcher) -> impl Send + Sync + std::ops::Deref<Target = Matcher> {
        Box::new(matcher)
    }
    let text =
        r#"a in [1,2,3,4,5,6,7,8,"x"] and b > "k" and b < "m" and c != 1.5 and not d exists"#;
    let matcher = shareable(Filter::parse(text).unwrap().matcher());
    let document = json!({"a": [0, "x"], "b": "l", "c": 2.5});
    assert_eq!(peak_bytes(|| assert!(matcher.matches(&document))), 0);
}

#[test]
fn filters_past_a_limit_are_refused_in_little_memory() {
    let filled = |start: &str, item: &str, end: &str| {
        format!("{start}{}{end}", item.repeat(4_000_000 / item.len()))
    };
    for text in [
        filled("", "[", ""),
        filled(r#"{"a":{"$in":["#, "1,", "1]}}"),
        filled(r#"{"$or":["#, r#"{"a":1},"#, "{}]}"),
        filled("", "a=1 or ", "a=1"),
    ] {
        let peak = peak_bytes(|| {
            assert_eq!(Filter::parse(&text).unwrap_err().code(), Code::LimitExceeded)
        });
        assert!(peak < 200 << 20, "{peak} bytes for {}", &text[..20]);
    }
}
