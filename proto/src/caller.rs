//! Who is calling, as every request states it.

use tonic::service::{Interceptor, interceptor::InterceptedService};
use tonic::transport::Channel;
use tonic::{Request, Status};

pub type Connection = InterceptedService<Channel, Caller>;

#[derive(Clone, Default)]
pub struct Caller {}

impl Caller {
    pub fn on(self, channel: Channel) -> Connection {
        InterceptedService::new(channel, self)
    }
}

impl Interceptor for Caller {
    fn call(&mut self, request: Request<()>) -> Result<Request<()>, Status> {
        Ok(request)
    }
}
