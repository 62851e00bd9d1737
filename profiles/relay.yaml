# What the relay leaves unopened, and how programs come to trust it. docs/secrets.md has the reasons.

# No HTTP is spoken here, and some of these protocols care about their peer's address.
unopened_ports: [20, 21, 22, 23, 25, 53, 88, 110, 123, 143, 389, 465, 587, 636, 853, 990, 993, 995, 1883, 5671, 5672, 8883,
                 9418, 27017]
# By the name of the program's file. Browsers have authorities of their own, which nothing here can add to.
unopened_programs: [ssh, chrome, chromium, chromium-browser, chrome-headless-shell, headless_shell, msedge, brave,
                    electron, firefox, firefox-bin, firefox-esr]
# These trust the relay only if the variable has reached them, which is known before a connection has to fail.
trust_by_variable: {node: NODE_EXTRA_CA_CERTS, nodejs: NODE_EXTRA_CA_CERTS}
# Customers' own servers, under the name of a service that has stop-line rules.
customers_hosts: ["*.eks.amazonaws.com", "*.elb.amazonaws.com", "*.elb.*.amazonaws.com", "*.compute.amazonaws.com",
                  "*.compute-1.amazonaws.com", "*.rds.amazonaws.com", "*.docdb.amazonaws.com", "*.cache.amazonaws.com",
                  "*.execute-api.*.amazonaws.com"]

# Where a token with this prefix belongs. A card warns if it is to go elsewhere.
vendors:
  - {prefixes: [ghp_, gho_, ghu_, ghs_, ghr_, github_pat_], hosts: [github.com, "*.github.com", "*.githubusercontent.com",
                                                                    "*.githubcopilot.com", "*.github.ai"]}
  - {prefixes: [hf_], hosts: [huggingface.co, "*.huggingface.co", "*.hf.co", "*.huggingface.cloud"]}
  - {prefixes: [sk-ant-], hosts: ["*.anthropic.com"]}
  - {prefixes: [sk-proj-], hosts: ["*.openai.com"]}
  - {prefixes: [sk_live_, sk_test_, rk_live_, rk_test_], hosts: ["*.stripe.com", "*.clerk.com", "*.workos.com"]}
  - {prefixes: [xoxb-, xoxp-, xapp-], hosts: [slack.com, "*.slack.com"]}
  - {prefixes: [AKIA, ASIA], hosts: ["*.amazonaws.com", "*.amazonaws.com.cn", "*.aws"]}
  - {prefixes: [AIza, ya29., GOCSPX-], hosts: ["*.googleapis.com", "*.google.com"]}
  - {prefixes: [SG.], hosts: ["*.sendgrid.com"]}

# The first of these that exists is the system's bundle of authorities.
system_bundles: [/etc/ssl/certs/ca-certificates.crt, /etc/pki/tls/certs/ca-bundle.crt, /etc/ssl/ca-bundle.pem,
                 /etc/ssl/cert.pem]
# They get the real file, or the session's authority would end up in a copy, a commit or a checksum.
copying_programs: [git, cp, mv, install, rsync, scp, tar, zip, cpio, diff, cmp, rg, grep, "*sum", dpkg, rpm, sed, patch,
                   "vim*", nano]
# The same, but they need the system's bundle for connections of their own.
package_copying_programs: [uv, docker, docker-buildx, docker-compose, podman]
