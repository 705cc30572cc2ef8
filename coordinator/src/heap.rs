//! Gives the memory of large answers and tasks back to the system.

/// glibc keeps what a thread has freed for that thread alone. Large trees pass through several threads, so the
/// process would grow to the sum of what each has ever held.
pub(crate) fn trim() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it releases only memory that is free, and takes the allocator's own locks.
    unsafe {
        libc::malloc_trim(0);
    }
}
