use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use parking_lot::Mutex;

/// Callbacks, which may themselves subscribe or read the cache.
pub struct Subscribers<F: ?Sized>(Mutex<Arc<Vec<Arc<F>>>>);

impl<F: ?Sized> Subscribers<F> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn add(&self, subscriber: Arc<F>) {
        Arc::make_mut(&mut self.0.lock()).push(subscriber);
    }

    pub fn each(&self, call: impl Fn(&F)) {
        let subscribers = self.0.lock().clone();
        for subscriber in subscribers.iter() {
            // The panic hook has reported it. The watch and the other subscribers go on.
            let _ = catch_unwind(AssertUnwindSafe(|| call(subscriber)));
        }
    }
}
