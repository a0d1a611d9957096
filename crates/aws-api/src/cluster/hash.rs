use blake2::Blake2bVarCore;
use blake2::digest::block_api::{Buffer, UpdateCore, VariableOutputCore};

/// The hash by which the Go provider shortens names.
///
/// `length` digits and lowercase letters, at most 64: one for each byte of a BLAKE2b of that size.
pub fn name_hash(text: &str, length: usize) -> String {
    let length = length.min(64);
    let mut core = Blake2bVarCore::new_with_params(&[], &[], 0, length);
    let mut buffer = Buffer::<Blake2bVarCore>::default();
    buffer.digest_blocks(text.as_bytes(), |blocks| core.update_blocks(blocks));
    let mut digest = Default::default();
    core.finalize_variable_core(&mut buffer, &mut digest);
    let bytes = digest.iter().take(length);
    let digits = bytes.filter_map(|byte| char::from_digit(u32::from(byte % 36), 36));
    digits.collect()
}
