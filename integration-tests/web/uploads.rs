//! Inputs that start no job.

use std::io::Write;
use std::net::{Shutdown, TcpStream};

use crate::access::site::Site;
use crate::samples::MATE_IN_ONE;

const LACKS_A_RANK: &str = "kbK5/pp6/1P6/8/8/8/R7 w - -";

#[test]
fn an_input_with_nothing_to_work_on_is_refused_with_its_cause() {
    let site = Site::open(&[]);
    for (route, input, cause) in [
        ("jobs?check=true&name=a", LACKS_A_RANK, "a, line 1: "),
        ("jobs?check=true&name=a", "", "a is empty"),
        ("mine?name=a", "", "a"),
        ("mine?name=a", MATE_IN_ONE, "plymill solve"),
        ("problems?name=a", "", "a is empty"),
        ("problems?stipulation=h%232", LACKS_A_RANK, "rank"),
        ("problems?stipulation=soon", MATE_IN_ONE, "soon"),
    ] {
        site.post(route, input).is_refusal(400, cause);
    }
    assert_eq!(site.api("jobs").json()["count"], 0);
    assert_eq!(site.post("jobs?check=true", &format!("{LACKS_A_RANK}\n{MATE_IN_ONE}")).json()["total"], 2);
    assert_eq!(site.post("jobs", LACKS_A_RANK).json()["total"], 1);
}

#[test]
fn a_body_that_breaks_off_starts_no_job() {
    let site = Site::open(&[]);
    for route in ["jobs", "mine", "problems"] {
        let mut stream = TcpStream::connect(site.web.trim_start_matches("http://")).unwrap();
        let head = format!("POST /api/{route} HTTP/1.0\r\nHost: localhost\r\nContent-Length: 9999\r\n\r\n");
        stream.write_all((head + MATE_IN_ONE).as_bytes()).unwrap();
        stream.shutdown(Shutdown::Write).unwrap();
        assert!(!std::io::read_to_string(stream).unwrap().contains(" 200 "));
    }
    assert_eq!(site.api("jobs").json()["count"], 0);
}
