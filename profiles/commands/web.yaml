# HTTP clients. What a request means is in the `hosts` entries of each family's file.
- programs: curl
  options: >-
    -X|--request= -d|--data= --data-ascii= --data-binary= --data-raw= --data-urlencode= --json= -F|--form=
    --form-string= -T|--upload-file= -G|--get --url= --url-query= --mail-rcpt= --mail-from= -H|--header= -u|--user=
    -A|--user-agent= -e|--referer= -b|--cookie= -c|--cookie-jar= -o|--output= --output-dir= -D|--dump-header=
    -w|--write-out= -x|--proxy= -U|--proxy-user= --noproxy= -K|--config= -E|--cert= --key= --cacert= --capath=
    -C|--continue-at= -r|--range= -m|--max-time= --connect-timeout= --connect-to= --resolve= --retry= --retry-delay=
    --retry-max-time= --max-redirs= --max-filesize= --limit-rate= --interface= --unix-socket= --oauth2-bearer=
    --aws-sigv4= --netrc-file= --proto= --socks5= --socks5-hostname= --stderr= --trace= --trace-ascii= -Q|--quote=
    -P|--ftp-port= -t|--telnet-option= -Y|--speed-limit= -y|--speed-time= -z|--time-cond= -h|--help
    --abstract-unix-socket= --cert-type= --ciphers= --crlfile= --dns-servers= --doh-url= --etag-compare= --etag-save=
    --expect100-timeout= --keepalive-time= --key-type= --local-port= --login-options= --mail-auth= --parallel-max=
    --pass= --pinnedpubkey= --preproxy= --proto-default= --proto-redir= --proxy-cacert= --proxy-cert= --proxy-header=
    --proxy-key= --request-target= --socks4= --tls-max=
  code: http_clients.curl
  rules:
    - id: web-smtp
      action: message
      reason: it sends mail
      match: ["curl smtps://mail.example.invalid --mail-rcpt new@example.invalid -T notes.txt"]
      no_match: ["curl smtp://mail.example.invalid"]

- programs: wget
  style: abbreviated
  options: >-
    --method= --post-data= --post-file= --body-data= --body-file= --header= --user= --password= -e|--execute=
    -o|--output-file= -a|--append-output= -i|--input-file= -B|--base= -t|--tries= -O|--output-document= -T|--timeout=
    -w|--wait= -Q|--quota= -P|--directory-prefix= -U|--user-agent= -l|--level= -A|--accept= -R|--reject= -D|--domains=
    -I|--include-directories= -X|--exclude-directories= --config= --connect-timeout= --read-timeout= --waitretry=
    --retry-on-http-error= --progress= --limit-rate= --http-user= --http-password= --referer= --load-cookies=
    --save-cookies= --certificate= --private-key= --ca-certificate=
  code: http_clients.wget

- programs: http https httpie xh xhs
  options: >-
    -a|--auth= -A|--auth-type= -o|--output= -p|--print= -s|--style= --pretty= --session= --session-read-only= --proxy=
    --verify= --cert= --cert-key= --timeout= --raw= --max-redirects= -P|--history-print= --boundary= --format-options=
    --max-headers= --response-charset= --response-mime= --ssl= --ciphers= --default-scheme= --http-version= --cert-key-pass=
  code: http_clients.httpie

# Any host but this machine, where a DELETE is usually a test of the project's own server. The named
# ones are opened for these rules, and any other is judged if its connection is opened for a secret.
- hosts: "* management.azure.com api.cloudflare.com api.fastly.com api.vercel.com api.netlify.com api.heroku.com api.render.com api.digitalocean.com api.hetzner.cloud api.linode.com api.machines.dev api.supabase.com api.planetscale.com api.linear.app api.notion.com api.airtable.com api.dropboxapi.com api.pagerduty.com api.buildkite.com"
  rules:
    - id: web-delete
      methods: DELETE PURGE
      # Ending an MCP or WebDriver session, releasing Terraform's lock and giving up an upload lose nothing.
      except_path: "*/wd/hub/session/*|*.tflock|*/terraform/state/*/lock|*/blobs/uploads/*"
      unless: (?m)^uploadId=|^mcp-session-id:$
      action: delete
      reason: it deletes something through a web service
      match:
        - curl -X DELETE https://api.github.com/repos/acme/shop
        - curl -sXDELETE search.example.invalid:9200/orders
        - curl --request delete "$API/users/1"
        - curl https://example.invalid/a --next -X DELETE https://example.invalid/b
        - wget --method=DELETE https://example.invalid/items/1
        - http DELETE example.invalid/items/1
        - "curl -X DELETE -H 'X-HTTP-Method-Override: GET' https://example.invalid/items/1"
        - "curl -X POST -H 'X-HTTP-Method-Override: DELETE' https://example.invalid/items/1"
        - gh api -X DELETE repos/acme/shop/git/refs/heads/old
        - "http --format-options json.indent:2 DELETE example.invalid/items/1"
        - xh --http-version 2 DELETE example.invalid/items/1
      no_match:
        - curl -X DELETE http://localhost:3000/items/1
        - curl -X DELETE 127.0.0.1:8000/items/1
        - http DELETE :3000/items/1
        - http --offline DELETE example.invalid/items/1
        - curl https://example.invalid/DELETE
        - "curl -H 'X-Note: -X DELETE' https://example.invalid"
        - curl -d name=x https://example.invalid/items
        - wget -X DELETE https://example.invalid
        - curl -X DELETE 'https://shop.s3.amazonaws.com/big.tar?uploadId=7'
        - "curl -X DELETE -H 'Mcp-Session-Id: 7' https://example.invalid/mcp"
        - "curl -X DELETE --keepalive-time 5 --tls-max 1.2 localhost:3000/items/1"
        - "wget --method DELETE --http-user ann localhost:3000/items/1"
    - id: web-delete-by-path
      methods: POST PUT
      # The last two are gRPC's and Twirp's /package.Service/Method.
      path: "*/delete|*/destroy|*/purge|*:delete|*:batchdelete|*:destroy|*:purge|*/_delete_by_query|*/dodelete|*/delete_series|*/purge_cache|*/purge_all|*/delete_v2|*/delete_batch|*/delete-batch|*/permanently_delete|*/indexes/*/clear|/v1/*/destroy/*|/*.*service/delete*|/google.*/delete*"
      except_path: "*/deletesession"
      unless: "(?m)^x-amz-content-sha256:$" # The path is an object's name.
      action: delete
      reason: it deletes something through a web service
      match:
        - curl https://search.example.invalid/orders/_delete_by_query --json '{}'
        - curl https://api.cloudflare.com/client/v4/zones/1/purge_cache --json '{}'
        - curl -X POST https://ci.example.invalid/job/shop/doDelete
        - curl -X PUT https://vault.example.invalid/v1/kv/destroy/shop
        - curl -X POST https://pubsub.googleapis.com/google.pubsub.v1.Publisher/DeleteTopic
      no_match:
        - curl https://search.example.invalid/orders/_search --json '{}'
        - curl https://example.invalid/docs/delete
        - curl -X POST http://localhost:8000/items/1/delete
        - curl -X POST https://spanner.googleapis.com/google.spanner.v1.Spanner/DeleteSession
    - id: web-graphql-delete
      methods: POST
      path: "*graphql*"
      operation: delete*|destroy*|purge*|*delete|*destroy|bulkdelete*|batchdelete*
      action: delete
      reason: it deletes something through a web service
      match:
        - "gh api graphql -f query='mutation { deleteIssue(input: {}) { clientMutationId } }'"
        - "curl https://example.invalid/graphql --json '{\"query\": \"mutation { ...F } fragment F on M { a: issueDelete }\"}'"
      no_match:
        - "gh api graphql -f query='{ repository { deleteBranchOnMerge } }'"
        - "gh api graphql -f query='mutation { updateRepository(input: {}) { repository { deleteBranchOnMerge } } }'"
