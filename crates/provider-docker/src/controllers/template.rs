//! Tells the autoscaler what one machine offers, so that it can scale from zero.

use std::marker::PhantomData;

use capstan_docker_api::Quantity;
use capstan_reconcile::{
    Controller, Declaration, Fault, Pass, Progress, Reader, Role, Unsupported,
};

use crate::engine::Engine;
use crate::kinds::{TemplateKind, refuse_in_memory};

#[derive(Default)]
pub struct Templates<K>(PhantomData<K>);

impl<K: TemplateKind> Controller for Templates<K> {
    type Object = K;
    type Inputs = ();

    fn declare(&self) -> Declaration {
        Declaration::new::<K>(Role::Standalone)
    }

    fn unsupported(&self, template: &K) -> Vec<Unsupported> {
        refuse_in_memory(template.is_in_memory(), "spec.template.spec")
    }

    async fn inputs(&self, _: &Reader, _: &K) -> Result<(), Fault> {
        Ok(())
    }

    async fn reconcile(&self, pass: &Pass, template: &mut K, (): &()) -> Result<Progress, Fault> {
        let host = pass.connect::<Engine>(&()).await?.capacity().await?;
        let memory = match host.memory_bytes % 1024 {
            0 => format!("{}Ki", host.memory_bytes / 1024),
            _ => host.memory_bytes.to_string(),
        };
        let capacity = template.capacity();
        for (resource, text) in [("cpu", host.cpus.to_string()), ("memory", memory)] {
            let amount = Quantity::Text(text);
            // The Go provider may have spelt the same amount in another unit.
            if capacity.get(resource).and_then(Quantity::value) != amount.value() {
                capacity.insert(resource.to_owned(), amount);
            }
        }
        Ok(Progress::Done)
    }
}
