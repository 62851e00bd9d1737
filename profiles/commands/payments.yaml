# A host whose rule has no `path` does nothing but move money, so a connection to it that can't be opened asks too.
- hosts: api.stripe.com api.paypal.com api-m.paypal.com api.braintreegateway.com payments.braintree-api.com connect.squareup.com *.adyenpayments.com api.mollie.com api.razorpay.com api.checkout.com api.paddle.com api.lemonsqueezy.com api.gocardless.com api.wise.com api.transferwise.com b2b.revolut.com merchant.revolut.com api.mercury.com api.dwolla.com api.authorize.net api.paystack.co api.flutterwave.com api.mercadopago.com api.klarna.com api.commerce.coinbase.com api.airwallex.com
  rules:
    - id: payment-service
      methods: POST PUT PATCH DELETE
      except_path: "*/oauth*/token|*/authentication/login|*/search|*/search-*|*/batch-retrieve|*/create_preview"
      amount: amount amount.value amount.total *.amount.value *.amount.total amount_money.amount payments.amount
      counts_cents: api.stripe.com|connect.squareup.com|*.adyenpayments.com|api.razorpay.com|api.checkout.com|api.gocardless.com|api.paystack.co|merchant.revolut.com
      action: pay
      reason: it calls a payment service
      alternative: use the service's mock server or sandbox host
      match:
        - curl https://api.stripe.com/v1/charges -d amount=500
        - curl -sSX POST https://api.stripe.com/v1/refunds -u "$KEY:"
        - curl --json '{"amount":5}' https://api-m.paypal.com/v1/payments/payouts
        - curl -d amount=500 API.Stripe.com./v1/transfers
        - curl -X DELETE --url https://api.stripe.com/v1/subscriptions/sub_1
        - wget --post-data amount=500 https://api.stripe.com/v1/charges
        - http POST https://connect.squareup.com/v2/payments
        - https api.mollie.com/v2/payments amount:=5
      no_match:
        - curl https://api.stripe.com/v1/charges
        - curl -G https://api.stripe.com/v1/charges -d limit=3
        - curl -d grant_type=client_credentials https://api-m.paypal.com/v1/oauth2/token
        - curl --json '{}' https://connect.squareup.com/v2/orders/search
        - curl https://docs.stripe.com/api/charges
        - curl -d amount=500 http://localhost:12111/v1/charges
        - curl -d amount=500 https://api-m.sandbox.paypal.com/v2/checkout/orders
        - curl -d url=https://api.stripe.com/v1/charges https://example.invalid/check
        - curl -d x=1 https://api.stripe.com@example.invalid/
        - http https://api.stripe.com/v1/charges limit==3

- hosts: api.coinbase.com api.kraken.com api.binance.com api.alpaca.markets production.plaid.com
  rules:
    - id: payment-trade
      path: "*/transactions|*/order|*/orders|*/withdraw*|*/addorder|*/transfer/create"
      action: pay
      reason: it trades or transfers money
      match: ["curl -d type=send https://api.coinbase.com/v2/accounts/1/transactions"]
      no_match: ["curl https://api.coinbase.com/v2/prices/BTC-USD/spot"]

# The target is the service's host, so that a yes also answers for the connection.
- programs: stripe
  options: >-
    --api-key= -p|--project-name= --config= --color= --log-level= --device-name= -d|--data= --live -c|--confirm
    -e|--expand= -i|--idempotency= -v|--stripe-version= --stripe-account= -h|--help
  place: api.stripe.com
  rules:
    - id: stripe-pay
      command:
        - charges|refunds|payouts|transfers|transfer_reversals|topups|payment_intents|subscriptions|credit_notes|fee_refunds create|capture|confirm|reverse
        - invoices pay|send_invoice|finalize_invoice
        - treasury outbound_payments|outbound_transfers create
        - post *charges*|*refunds*|*payouts*|*transfers*|*topups*|*payment_intents*|*subscriptions*|*/pay
      target: api.stripe.com
      action: pay
      reason: it moves money through Stripe
      alternative: "`stripe trigger` makes test events"
      match:
        - stripe refunds create --charge ch_1
        - stripe charges create --amount 500 --currency usd
        - stripe --api-key sk_1 payouts create --amount=5
        - stripe payment_intents confirm pi_1
        - stripe invoices pay in_1
        - stripe post /v1/transfers -d amount=5
      no_match:
        - stripe refunds list
        - stripe charges retrieve ch_1
        - stripe get /v1/charges
        - stripe listen --forward-to localhost:3000
        - stripe trigger payment_intent.succeeded
        - stripe refunds create --help
        - stripe refunds create -h
    - id: stripe-delete
      command: [delete, "* delete", subscriptions cancel]
      action: delete
      reason: it deletes a record at Stripe
      match: [stripe customers delete cus_1, stripe delete /v1/customers/cus_1]
      no_match: [stripe customers list]

- programs: bitcoin-cli lncli
  style: words
  options: --chain= --n|--network=
  unless: >-
    --regtest --testnet --testnet4 --signet --chain=regtest --chain=test --chain=testnet4 --chain=signet
    --network=regtest --network=testnet --network=simnet --network=signet
  rules:
    - id: coin-send
      command: send|sendtoaddress|sendmany|sendall|sendrawtransaction|sendcoins|sendpayment|sendtoroute|payinvoice
      place: "{1}"
      action: pay
      reason: it sends cryptocurrency, which can't be called back
      match: [bitcoin-cli sendtoaddress bc1qexample 0.1, lncli payinvoice lnbc1, lncli sendtoroute --routes -,
              bitcoin-cli -named -rpcwallet=main sendall]
      no_match: [bitcoin-cli getbalance, bitcoin-cli -regtest sendtoaddress bcrt1q 1,
                 bitcoin-cli -chain=regtest sendtoaddress bcrt1q 1, lncli -n testnet payinvoice lntb1]

- programs: solana cast
  options: -r|--rpc-url= -u|--url= -C|--config= -k|--keypair= -h|--help
  unless: >-
    --rpc-url=*localhost* --rpc-url=*127.0.0.1* --url=*localhost* --url=*127.0.0.1* --url=devnet --url=testnet
    --url=l --url=d --url=t
  rules:
    - id: coin-transfer
      command: transfer|pay|send|s|publish|p|batch-send|bs
      place: "{1}"
      action: pay
      reason: it sends cryptocurrency, which can't be called back
      match: [solana transfer recipient 1, solana -um transfer recipient 1, cast s 0x1 --value 1ether, cast publish 0x02]
      no_match: [solana balance, solana -u devnet transfer recipient 1, "cast send 0x1 --rpc-url http://localhost:8545",
                 "cast send 0x1 -r http://localhost:8545"]
