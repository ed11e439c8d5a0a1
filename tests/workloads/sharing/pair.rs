// Runs two closures at once, each on a CPU of its own, for argv[1] milliseconds.
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::{env, thread, time::Duration};

/// What the printed fix asks for.
#[allow(dead_code)]
#[derive(Default)]
#[repr(align(64))]
struct Padded<T>(T);

impl<T> std::ops::Deref for Padded<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}

static TIME_IS_UP: Padded<AtomicBool> = Padded(AtomicBool::new(false));

extern "C" {
    fn sched_getaffinity(pid: u32, size: usize, set: *mut [u64; 16]) -> i32;
    fn sched_setaffinity(pid: u32, size: usize, set: *const [u64; 16]) -> i32;
}

fn repeat_on_cpu(n: usize, step: impl Fn()) {
    let (mut allowed, mut chosen) = ([0u64; 16], [0u64; 16]);
    unsafe { sched_getaffinity(std::process::id(), 128, &mut allowed) };
    let cpu = (0..1024).filter(|cpu| allowed[cpu / 64] >> (cpu % 64) & 1 == 1).nth(n).unwrap();
    chosen[cpu / 64] = 1 << (cpu % 64);
    unsafe { sched_setaffinity(0, 128, &chosen) };
    while !TIME_IS_UP.0.load(Relaxed) {
        step();
    }
}

fn run_pair(first: impl Fn() + Send, second: impl Fn() + Send) {
    let milliseconds = env::args().nth(1).map_or(1500, |word| word.parse().unwrap());
    thread::scope(|scope| {
        scope.spawn(|| repeat_on_cpu(0, first));
        scope.spawn(|| repeat_on_cpu(1, second));
        thread::sleep(Duration::from_millis(milliseconds));
        TIME_IS_UP.0.store(true, Relaxed);
    });
}
