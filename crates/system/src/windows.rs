//! Windows.

use std::convert::Infallible;
use std::fs::File;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{self, Child, Command};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::{io, ptr, thread};

use win32job::{ExtendedLimitInfo, Job};
use windows_sys::Win32::Foundation::{
    ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED, FALSE, GENERIC_WRITE, INVALID_HANDLE_VALUE, LocalFree, TRUE,
};
use windows_sys::Win32::Security::Authorization::{
    ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::SECURITY_ATTRIBUTES;
use windows_sys::Win32::Storage::FileSystem::{
    CREATE_NEW, CreateFileW, FILE_ATTRIBUTE_NORMAL, FILE_SHARE_DELETE, FILE_SHARE_READ,
};
use windows_sys::Win32::System::Console::{
    CTRL_BREAK_EVENT, CTRL_C_EVENT, CTRL_CLOSE_EVENT, GetConsoleProcessList, SetConsoleCtrlHandler,
};
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;
use windows_sys::core::{BOOL, PCWSTR};

use crate::{Readers, Stop, StopFlags};

pub(crate) const REFUSALS: &[i32] = &[ERROR_INVALID_FUNCTION as i32, ERROR_NOT_SUPPORTED as i32];

/// Full access for the owner, the administrators and the system, and nothing inherited from the folder.
const PRIVATE: PCWSTR = windows_sys::w!("D:P(A;;FA;;;OW)(A;;FA;;;BA)(A;;FA;;;SY)");

pub(crate) fn create_new(path: &Path, readers: &Readers) -> io::Result<File> {
    if !matches!(readers, Readers::Private) {
        return File::create_new(path);
    }
    let name = Vec::from_iter(path.as_os_str().encode_wide().chain([0]));
    let mut security =
        SECURITY_ATTRIBUTES { nLength: size_of::<SECURITY_ATTRIBUTES>() as u32, ..Default::default() };
    // SAFETY: both texts end in a zero. The descriptor is freed after its last use, and nothing else owns the handle.
    unsafe {
        let descriptor = &raw mut security.lpSecurityDescriptor;
        check(ConvertStringSecurityDescriptorToSecurityDescriptorW(
            PRIVATE,
            SDDL_REVISION_1,
            descriptor,
            ptr::null_mut(),
        ))?;
        let handle = CreateFileW(
            name.as_ptr(),
            GENERIC_WRITE,
            FILE_SHARE_READ | FILE_SHARE_DELETE,
            &security,
            CREATE_NEW,
            FILE_ATTRIBUTE_NORMAL,
            ptr::null_mut(),
        );
        let file = check((handle != INVALID_HANDLE_VALUE).into()).map(|()| File::from_raw_handle(handle));
        LocalFree(security.lpSecurityDescriptor);
        file
    }
}

type Listener = (StopFlags, fn(Stop));

static LISTENER: OnceLock<Listener> = OnceLock::new();

pub(crate) fn hear_stops(flags: &StopFlags, tell: fn(Stop)) -> io::Result<()> {
    LISTENER.get_or_init(|| (flags.clone(), tell));
    // SAFETY: the handler is an ordinary function, which Windows calls on a new thread.
    check(unsafe { SetConsoleCtrlHandler(Some(on_console_event), TRUE) })
}

extern "system" fn on_console_event(event: u32) -> BOOL {
    let stop = match event {
        CTRL_C_EVENT => Stop::CtrlC,
        CTRL_BREAK_EVENT | CTRL_CLOSE_EVENT => Stop::Terminate,
        _ => return FALSE,
    };
    let Some((flags, tell)) = LISTENER.get().filter(|(flags, _)| !flags.are_fatal.load(SeqCst)) else {
        return FALSE;
    };
    flags.have_come.store(true, SeqCst);
    tell(stop);
    if event == CTRL_CLOSE_EVENT {
        // Windows ends the process when this returns, or after five seconds. Until then it can clean up.
        loop {
            thread::park();
        }
    }
    TRUE
}

pub(crate) fn is_double_clicked() -> bool {
    let mut processes = [0; 2];
    // SAFETY: it writes at most so many ids.
    unsafe { GetConsoleProcessList(processes.as_mut_ptr(), processes.len() as u32) == 1 }
}

pub(crate) fn has_address_limit() -> bool {
    false
}

/// A process cannot be replaced, so this one waits, and takes the child with it if it is killed.
pub(crate) fn become_program(command: &mut Command) -> io::Error {
    let mut run = || -> io::Result<Infallible> {
        let members = new_members()?;
        members.assign_current_process()?;
        // Closing it would kill this process too.
        members.into_handle();
        // The child hears the console for itself.
        hear_stops(&StopFlags::default(), drop)?;
        process::exit(command.status()?.code().expect("every process has a code here"))
    };
    let Err(error) = run();
    error
}

/// Kills them when it is dropped, or when this process ends in any way.
pub(crate) type Members = Job;

fn new_members() -> io::Result<Members> {
    Ok(Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?)
}

pub(crate) fn start_group(command: &mut Command) -> io::Result<(Child, Members)> {
    let members = new_members()?;
    let leader = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
    // It fails for a child that has ended already, which its reader finds out.
    members.assign_process(leader.as_raw_handle() as isize).ok();
    Ok((leader, members))
}

fn check(succeeded: BOOL) -> io::Result<()> {
    if succeeded == FALSE { Err(io::Error::last_os_error()) } else { Ok(()) }
}
