"""The vendors' own libraries log in with placeholders, may read, and are held at the stop line."""

import pytest
from far_api import AWS_KEY
from lab import FAR, python

pytestmark = pytest.mark.tools
REST = "REALa81Kf0zQ7pLm2Xw9b72Jg1yR6qMn3Yv8c6"
HOSTS = "api.stripe.com slack.com api.github.com sqs.amazonaws.com"
SOURCE = """import boto3, github, slack_sdk, stripe
def refused(action, **given):
    try: action(**given)
    except Exception as error: print('stopline: refused' in f'{error} {vars(error)}', type(error).__name__)
payments = stripe.StripeClient(os.environ['STRIPE_KEY']).v1
payments.balance.retrieve()
refused(payments.payment_intents.create, params={'amount': 1250, 'currency': 'eur'})
chat = slack_sdk.WebClient(os.environ['SLACK_TOKEN'])
refused(chat.chat_postMessage, channel='C7', text='hello all')
forge = github.Github(auth=github.Auth.Token(os.environ['GH_TOKEN']), lazy=True, seconds_between_writes=0)
forge.get_emojis()
refused(forge.get_repo('acme/shop').delete)
queues = boto3.client('sqs', endpoint_url='https://sqs.amazonaws.com', region_name='us-east-1')
queues.list_queues()
refused(queues.delete_queue, QueueUrl='https://sqs.amazonaws.com/1/jobs')"""


def test_each_reads_and_is_refused_once_in_words_that_it_passes_on(near, lab):
    lab.write_etc("hosts", f"{FAR} {HOSTS}\n")
    variables = {"STRIPE_KEY": f"sk_live_{REST}", "SLACK_TOKEN": f"xoxb-{REST}", "GH_TOKEN": f"ghp_{REST}"}
    variables |= {"AWS_ACCESS_KEY_ID": AWS_KEY[0], "AWS_SECRET_ACCESS_KEY": AWS_KEY[1]}
    secrets = ", ".join(f"{name}: {{hosts: [{HOSTS.replace(' ', ', ')}]}}" for name in variables)
    near.configure(f"permission: {{network: allow}}\nsecrets: {{{secrets}}}")
    trusting = f"mount --bind {lab.www}/tls.crt /etc/ssl/certs/ca-certificates.crt"
    result = near.run(python(SOURCE), as_root=trusting, timeout=90, **variables)
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["True"] * 4, result.output
    words = ("charge 12.50 EUR", "hello all", "repos/acme/shop", "DeleteQueue")
    assert all(word in card["target"] + card["reason"] for word, card in zip(words, result.cards, strict=True))
    assert [(seen["path"], "REAL" in seen["login"]) for seen in lab.seen("api")] == [
        *(("/v1/balance", True), ("/emojis", True), ("/", True))
    ]
    assert "REAL" not in result.output
