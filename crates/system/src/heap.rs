//! Settings of glibc's allocator, which gives each thread a heap of its own. Elsewhere they do nothing.

/// Gives free memory back to the system. glibc keeps what a thread has freed for that thread alone.
pub fn trim() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it releases only memory that is free, and takes the allocator's own locks.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Has the threads that start from now on share one heap.
pub fn share_one() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets a parameter of the allocator, under the allocator's own lock.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Whether the process may reserve only so many addresses, as under `ulimit -v`.
pub fn has_address_limit() -> bool {
    crate::os::has_address_limit()
}
