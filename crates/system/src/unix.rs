//! Linux and macOS.

use std::fs::File;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::{io, mem, ptr, thread};

use libc::{SIGHUP, SIGINT, SIGTERM, c_int};
use signal_hook::flag;
use signal_hook::iterator::Signals;

use crate::{Readers, Stop, StopFlags};

/// Linux's own ENOTSUPP, which is not meant to reach programs, but does from some cluster file systems.
const KERNEL_NOT_SUPPORTED: i32 = 524;
pub(crate) const REFUSALS: &[i32] = &[libc::ENOTSUP, libc::ENOTTY, libc::ENOLCK, KERNEL_NOT_SUPPORTED];

pub(crate) fn create_new(path: &Path, readers: &Readers) -> io::Result<File> {
    let mode = match readers {
        Readers::Private => 0o600,
        Readers::Public => 0o644,
        Readers::Usual => 0o666,
        Readers::Like(permissions) => permissions.mode(),
    };
    let file = File::options().write(true).create_new(true).mode(mode).open(path)?;
    if let Readers::Like(permissions) = readers {
        // This gives back what the umask took. Some file systems have no modes to set.
        file.set_permissions(permissions.clone()).ok();
    }
    Ok(file)
}

pub(crate) fn hear_stops(flags: &StopFlags, tell: fn(Stop)) -> io::Result<()> {
    // `nohup` ignores it.
    let hangup = Some(SIGHUP).filter(|&signal| !is_ignored(signal));
    let heard = Vec::from_iter([SIGINT, SIGTERM].into_iter().chain(hangup));
    let mut signals = Signals::new(&heard)?;
    for signal in heard {
        flag::register_conditional_default(signal, flags.are_fatal.clone())?;
        flag::register(signal, flags.have_come.clone())?;
    }
    let stop = |signal| if signal == SIGINT { Stop::CtrlC } else { Stop::Terminate };
    thread::Builder::new()
        .name("signals".into())
        .spawn(move || signals.forever().map(stop).for_each(tell))?;
    Ok(())
}

fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

pub(crate) fn is_double_clicked() -> bool {
    false
}

pub(crate) fn has_address_limit() -> bool {
    rlimit::Resource::AS.get_soft().is_ok_and(|limit| limit != rlimit::INFINITY)
}

pub(crate) fn become_program(command: &mut Command) -> io::Error {
    command.exec()
}

/// Kills them when it is dropped. That must be before the leader is waited for, which frees its id.
pub(crate) struct Members(libc::pid_t);

impl Drop for Members {
    fn drop(&mut self) {
        // SAFETY: it touches no memory.
        unsafe { libc::killpg(self.0, libc::SIGKILL) };
    }
}

pub(crate) fn start_group(command: &mut Command) -> io::Result<(Child, Members)> {
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call, which is allowed between fork and exec.
    unsafe {
        // For a parent that is killed outright.
        command.pre_exec(|| match libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        });
    }
    let leader = command.process_group(0).spawn()?;
    let members = Members(leader.id() as libc::pid_t);
    Ok((leader, members))
}
