/* Neighbouring atomics in a boxed struct. */
/* Expect: false-sharing reads writes */
include!("pair.rs");

#[derive(Default)]
#[repr(C, align(16))]
struct Traffic {
    reads: AtomicU64,
    writes: AtomicU64,
}

#[inline(never)]
fn read(traffic: &Traffic) {
    traffic.reads.fetch_add(1, Relaxed);
}

#[inline(never)]
fn write(traffic: &Traffic) {
    traffic.writes.fetch_add(1, Relaxed);
}

fn main() {
    let traffic = Box::new(Traffic::default());
    run_pair(|| read(&traffic), || write(&traffic));
}
