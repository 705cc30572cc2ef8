//! Reads the few fields of a certificate that warnings and renewal need. It verifies nothing.

use std::net::IpAddr;

use time::OffsetDateTime;
use yasna::models::TaggedDerValue;
use yasna::tags::TAG_UTCTIME;
use yasna::{ASN1Result, BERReader, BERReaderSeq, Tag};

use super::Validity;

const COMMON_NAME: &[u64] = &[2, 5, 4, 3];
const ALTERNATIVE_NAMES: &[u64] = &[2, 5, 29, 17];
// The numbers of context tags in RFC 5280.
const VERSION: u64 = 0;
const EXTENSIONS: u64 = 3;
const DNS_NAME: u64 = 2;
const IP_ADDRESS: u64 = 7;

pub(super) struct Fields {
    /// The issuer's common name.
    pub issuer: Option<String>,
    pub validity: Validity,
    /// As DER, with its algorithm.
    pub public_key: Vec<u8>,
    pub hosts: Vec<String>,
}

impl Fields {
    pub(super) fn of(certificate: &[u8]) -> ASN1Result<Self> {
        yasna::parse_der(certificate, |reader| {
            reader.read_sequence(|parts| {
                let fields = parts.next().read_sequence(Self::read)?;
                let _algorithm = parts.next().read_der()?;
                let _signature = parts.next().read_der()?;
                Ok(fields)
            })
        })
    }

    fn read(fields: &mut BERReaderSeq) -> ASN1Result<Self> {
        fields
            .read_optional(|field| field.read_tagged(Tag::context(VERSION), |version| version.read_u8()))?;
        let _serial = fields.next().read_der()?;
        let _algorithm = fields.next().read_der()?;
        let issuer = read_common_name(fields.next())?;
        let validity = fields.next().read_sequence(|times| {
            Ok(Validity { start: read_time(times.next())?, end: read_time(times.next())? })
        })?;
        let _subject = fields.next().read_der()?;
        let public_key = fields.next().read_der()?;
        let hosts = fields.read_optional(|field| field.read_tagged(Tag::context(EXTENSIONS), read_hosts))?;
        Ok(Self { issuer, validity, public_key, hosts: hosts.unwrap_or_default() })
    }
}

fn read_time(reader: BERReader) -> ASN1Result<OffsetDateTime> {
    Ok(if reader.lookahead_tag()? == TAG_UTCTIME {
        *reader.read_utctime()?.datetime()
    } else {
        *reader.read_generalized_time()?.datetime()
    })
}

fn read_common_name(name: BERReader) -> ASN1Result<Option<String>> {
    let read_attribute = |attribute: BERReader| {
        attribute.read_sequence(|pair| Ok((pair.next().read_oid()?, pair.next().read_tagged_der()?)))
    };
    let attributes = name.collect_sequence_of(|set| set.collect_set_of(read_attribute))?.concat();
    let found = attributes.iter().find(|(kind, _)| kind.components() == COMMON_NAME);
    Ok(found.and_then(|(_, value)| value.as_str()).map(Into::into))
}

fn read_hosts(extensions: BERReader) -> ASN1Result<Vec<String>> {
    let mut hosts = Vec::new();
    extensions.read_sequence_of(|extension| {
        extension.read_sequence(|parts| {
            let kind = parts.next().read_oid()?;
            let _is_critical = parts.read_optional(|flag| flag.read_bool())?;
            let value = parts.next().read_bytes()?;
            if kind.components() == ALTERNATIVE_NAMES {
                let names = yasna::parse_der(&value, |names| {
                    names.collect_sequence_of(|name| name.read_tagged_der())
                })?;
                hosts.extend(names.iter().filter_map(host));
            }
            Ok(())
        })
    })?;
    Ok(hosts)
}

fn host(name: &TaggedDerValue) -> Option<String> {
    let bytes = name.value();
    match name.tag().tag_number {
        DNS_NAME => String::from_utf8(bytes.into()).ok(),
        IP_ADDRESS => {
            let short = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
            Some(short.or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from)).ok()?.to_string())
        }
        _ => None,
    }
}
