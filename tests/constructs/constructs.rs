//! The kinds of Rust function whose names a profile must get right. Each function with hot_ in its
//! name runs a loop of its own.
use std::future::Future;
use std::hint::black_box;
use std::pin::pin;
use std::task::{Context, Waker};

#[inline(never)]
fn hot_plain(n: u64) {
    for i in 0..n {
        black_box(i + 1);
    }
}

#[inline(never)]
fn hot_generic<T: Copy>(n: u64, value: T) {
    for _ in 0..n {
        black_box(value);
    }
}

trait Work {
    fn hot_method(&self, n: u64);
}

struct Worker(u64);

impl Work for Worker {
    #[inline(never)]
    fn hot_method(&self, n: u64) {
        for i in 0..n {
            black_box(i ^ self.0);
        }
    }
}

fn hot_closure(n: u64) {
    let step = move || {
        for i in 0..n {
            black_box(i * 3);
        }
    };
    black_box(&step as &dyn Fn())();
}

async fn hot_async(n: u64) {
    for i in 0..n {
        black_box(i * 5);
    }
}

fn main() {
    let n: u64 = std::env::args().nth(1).map_or(0, |text| text.parse().unwrap());
    for _ in 0..200 {
        hot_plain(n);
        hot_generic(n, 1u8);
        hot_generic(n, [2u64; 2]);
        black_box(&Worker(7) as &dyn Work).hot_method(n);
        hot_closure(n);
        let future: std::pin::Pin<&mut dyn Future<Output = ()>> = pin!(hot_async(n));
        let _ = black_box(future).poll(&mut Context::from_waker(Waker::noop()));
    }
}
