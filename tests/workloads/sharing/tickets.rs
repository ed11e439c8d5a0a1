/* Both threads draw from one static counter. */
/* Expect: true-sharing next */
include!("pair.rs");

#[repr(align(64))]
struct Tickets {
    next: AtomicU64,
}

static TICKETS: Tickets = Tickets { next: AtomicU64::new(0) };

fn draw() {
    TICKETS.next.fetch_add(1, Relaxed);
}

fn main() {
    run_pair(draw, draw);
}
