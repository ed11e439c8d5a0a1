// Rust cases for score.py.
#![crate_type = "cdylib"]
#![no_std]

pub struct Account {
    pub id: u8,
    pub balance: u64,
    pub limit: u32,
}

pub struct Bank<'a> {
    pub open: bool,
    pub main: &'a Account,
    pub all: &'a [Account],
}

pub enum Shape {
    Circle { radius: u16 },
    Square { side: u64 },
}

#[no_mangle]
pub fn through_reference(bank: &Bank) -> u32 {
    bank.main.limit // =limit main
}

#[no_mangle]
pub fn through_slice(accounts: &mut [Account], i: usize) {
    if i < accounts.len() {
        accounts[i].balance = 7; // =balance
    }
}

#[no_mangle]
pub fn in_variant(shape: &mut Shape) {
    if let Shape::Square { side } = shape {
        *side = 3; // =Square.side
    }
}

#[no_mangle]
pub fn after_a_branch(choice: bool, account: &mut Account, bank: &mut Bank) {
    if choice {
        account.limit = 1; // =limit
    }
    bank.open = true; // =open
}

#[no_mangle]
pub fn reads_the_tag(shape: &Shape) -> bool {
    matches!(shape, Shape::Square { .. }) // =discriminant
}

#[panic_handler]
fn stop(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
