//! The last check before a model. Parts are cut to fit, so no review should ever meet it.

use std::sync::Arc;
use std::time::Duration;

use crate::model::{CallErrorKind, Caller, ReplySchema};
use crate::{Failure, Model, Prompt, Provider, Reply, async_trait};

static SCHEMA: ReplySchema = ReplySchema { name: "any", json: "{}" };

struct Agreeable;

#[async_trait]
impl Model for Agreeable {
    async fn complete(&self, _: &Prompt) -> Result<Reply, Failure> {
        Ok(Reply::new("{}"))
    }
}

#[tokio::test]
async fn bounded_spend_a_request_one_token_over_the_window_is_not_sent() {
    let provider = Provider::new("main", Arc::new(Agreeable), 8000);
    let caller = Caller::new(1, u64::MAX, Duration::from_secs(60));
    let prompt = |bytes| Prompt::new(String::new(), String::new(), "x".repeat(bytes), &SCHEMA);
    let most = provider.room() - prompt(0).token_bound();

    caller.call(&provider, "p", &prompt(most)).await.unwrap();
    let refused = caller.call(&provider, "p", &prompt(most + 1)).await.unwrap_err();

    assert_eq!((refused.kind, caller.spent("p").calls), (CallErrorKind::TooLarge, 1));
}
