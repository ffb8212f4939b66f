//! The WebAssembly module behind the JavaScript package. `ts/wasm/` is the other side of it.
//!
//! JavaScript writes a request to the address that `request` gives, calls `run`, and reads the
//! answer. Values that outlive a call stay in numbered slots, which JavaScript assigns and frees.

// Only for `no_mangle`: there is no `unsafe` block.
#![allow(unsafe_code)]

mod calls;
mod request;
mod slots;

use std::cell::RefCell;

use calls::Answer;
use slots::Slots;

#[derive(Default)]
struct State {
    request: Vec<u8>,
    answer: String,
    slots: Slots,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

/// What `run` left behind.
#[repr(u32)]
pub enum Status {
    /// The answer is no.
    No = 0,
    /// The answer is yes, or there is none to give.
    Yes = 1,
    /// The answer is a text.
    Text = 2,
    /// The text is the report of a failure.
    Failed = 3,
}

/// Makes room for a request, and gives its address.
#[unsafe(no_mangle)]
pub extern "C" fn request(bytes: usize) -> *mut u8 {
    STATE.with_borrow_mut(|state| {
        state.request.resize(bytes, 0);
        state.request.as_mut_ptr()
    })
}

/// Runs the request. A value that it makes goes into `slot`, and a filter answers with its source.
#[unsafe(no_mangle)]
pub extern "C" fn run(slot: usize) -> Status {
    STATE.with_borrow_mut(|state| {
        let answer = request::read(&state.request, &state.slots)
            .and_then(|(name, arguments)| calls::run(name, &arguments));
        let (status, text) = match answer {
            Ok(Answer::Flag(false)) => return Status::No,
            Ok(Answer::Flag(true) | Answer::Done) => return Status::Yes,
            Ok(Answer::Text(text)) => (Status::Text, text),
            Ok(Answer::Made(value)) => {
                let source = value.source().map(str::to_owned);
                state.slots.put(slot, value);
                let Some(source) = source else { return Status::Yes };
                (Status::Text, source)
            }
            Err(failure) => (Status::Failed, failure.to_string()),
        };
        state.answer = text;
        status
    })
}

/// The address of the last text.
#[unsafe(no_mangle)]
pub extern "C" fn answer_start() -> *const u8 {
    STATE.with_borrow(|state| state.answer.as_ptr())
}

/// The length of the last text, in bytes of UTF-8.
#[unsafe(no_mangle)]
pub extern "C" fn answer_length() -> usize {
    STATE.with_borrow(|state| state.answer.len())
}

/// Drops the value in a slot.
#[unsafe(no_mangle)]
pub extern "C" fn release(slot: usize) {
    STATE.with_borrow_mut(|state| state.slots.release(slot));
}
