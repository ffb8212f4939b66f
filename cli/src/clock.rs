//! The time from which relative dates are worked out.

use std::time::SystemTime;

use filterc::schema::TimestampFormat;

#[derive(clap::Args)]
pub struct Clock {
    /// The time in UTC for repairing a date such as `last week` [default: the present]
    #[arg(long, value_name = "TIME", value_parser = instant)]
    now: Option<i64>,
}

impl Clock {
    /// In microseconds since 1970.
    pub fn now(&self) -> Option<i64> {
        self.now.or_else(|| SystemTime::UNIX_EPOCH.elapsed().ok()?.as_micros().try_into().ok())
    }
}

fn instant(text: &str) -> Result<i64, &'static str> {
    let instant = TimestampFormat::of(text).and_then(|format| format.parse(text));
    instant.ok_or("write it as 2026-03-01 or 2026-03-01T10:00:00Z")
}
