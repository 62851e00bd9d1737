# The shapes of tokens, by which a secret is known whatever it is called.
#
# prefixes   one of these starts the token, at a word's edge. Its placeholder starts with it too
# rest       a regular expression for what follows. It must run in linear time
# match      what may follow each prefix; no_match: what may not. The tests try both
tokens:
  - what: GitHub, npm, Hugging Face, Groq, Replicate, Stripe webhooks, DigitalOcean, PostHog, Perplexity, Notion
    prefixes: [ghp_, gho_, ghu_, ghs_, ghr_, npm_, hf_, gsk_, r8_, whsec_, dop_v1_, doo_v1_, phx_, pplx-, ntn_, rubygems_]
    rest: '[A-Za-z0-9]{30,}+'
    match: [q7Wd2LmZ0xRb9TfK4hNc8VyA1sGe6JpU3oXi]
    no_match: [config_update_notifier, short]
  - what: GitHub, GitLab, PyPI, Anthropic, OpenAI, Google OAuth, Linear, Docker Hub, Sentry, Tailscale, Supabase
    prefixes: [github_pat_, glpat-, glrt-, gldt-, glptt-, pypi-AgE, sk-ant-, sk-proj-, sk-svcacct-, GOCSPX-, lin_api_,
               dckr_pat_, sntrys_, sntryu_, tskey-auth-, tskey-api-, sb_secret_]
    rest: '[\w-]{16,}+'
    match: [q7Wd2LmZ0x_Rb9TfK4hN-c8Vy]
    no_match: [example]
  - what: OpenAI and the services that copy its form, xAI
    prefixes: [sk-, xai-]
    rest: '(?:[a-z0-9]{1,10}-){0,2}[A-Za-z0-9]{20,}+[\w-]*+'
    match: [q7Wd2LmZ0xRb9TfK4hNc8VyA, or-v1-0f3a9c27d41be85f6a7c90d2]
    no_match: [learn-is-a-long-hyphenated-folder-name]
  - what: Stripe, Shopify, Supabase
    prefixes: [sk_live_, sk_test_, rk_live_, rk_test_, shpat_, shpss_, sbp_]
    rest: '[A-Za-z0-9]{10,}+'
    match: [q7Wd2LmZ0xRb9TfK]
    no_match: [key]
  - what: Slack
    prefixes: [xoxb-, xoxp-, xoxa-, xoxs-, xoxr-, xapp-]
    rest: '[\w-]{10,}+'
    match: [2041-7735-q7Wd2LmZ0xRb9TfK]
    no_match: [token]
  - what: AWS
    prefixes: [AKIA, ASIA]
    rest: '[A-Z0-9]{16}\b'
    match: [Q7WD2LMZ4XRB5TFK]
    no_match: [N_MARKETS, Q7WD2LMZ4XRB5TFKQ7]
  - what: Google, Vault, age
    prefixes: [AIza, ya29., hvs., AGE-SECRET-KEY-]
    rest: '[\w-]{24,}+'
    match: [q7Wd2LmZ0xRb9TfK4hNc8VyA1sGe6JpU3oX]
    no_match: [q7Wd2LmZ]
  - what: SendGrid
    prefixes: [SG.]
    rest: '[\w-]{16,}+\.[\w-]{16,}+'
    match: [q7Wd2LmZ0xRb9TfK4hNc8V.yA1sGe6JpU3oXiq7Wd2LmZ0xRb9TfK]
    no_match: [Controller.Base]
  - what: a JSON web token
    prefixes: [eyJ]
    rest: '[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+'
    match: [hbGciOiJIUzI1NiJ9.eyJzdWIiOiI0NzExIn0.q7Wd2LmZ0xRb9TfK4hNc8V]
    no_match: [2ZXJzaW9uIjozLCJzb3VyY2VzIjpbXX0]
