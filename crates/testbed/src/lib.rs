//! Real control planes, engines and fault injection for tests and the demo.
