//! Generates the protocol's Rust code, with no need for protoc.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=plymill");
    let descriptors = protox::compile(["plymill/v1/jobs.proto", "plymill/v1/work.proto"], ["."])?;
    tonic_prost_build::configure().btree_map(".").compile_fds(descriptors)?;
    Ok(())
}
