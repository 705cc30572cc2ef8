//! Generates the protocol's Rust code, with no need for protoc.

use std::path::Path;
use std::{env, fs};

use prost::Message;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=plymill");
    let descriptors =
        protox::compile(["plymill/v1/jobs.proto", "plymill/v1/store.proto", "plymill/v1/work.proto"], ["."])?;
    fs::write(Path::new(&env::var("OUT_DIR")?).join("descriptors.bin"), descriptors.encode_to_vec())?;
    // The coordinator leaves out the calls that a kind of job serves, so they need stubs.
    tonic_prost_build::configure().btree_map(".").generate_default_stubs(true).compile_fds(descriptors)?;
    Ok(())
}
