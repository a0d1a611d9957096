//! A stateful layer in front of moto, for what it lacks.
