mod shop {
    pub struct Orders<T>(pub Vec<T>);

    impl<T: Ord + Copy> Orders<T> {
        #[inline(never)]
        pub fn median(&mut self) -> T {
            self.0.sort_unstable();
            self.0[self.0.len() / 2]
        }
    }
}

fn main() {
    let count = std::env::args().count() as u32 * 100;
    let mut orders = shop::Orders((0..count).map(|i| i * 7919 % 101).collect());
    println!("{}", orders.median());
}
