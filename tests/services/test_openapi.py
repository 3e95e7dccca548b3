import json

import pytest
import yaml

from proxy_addons.services.openapi import draft_service
from tests.asking import ask, judge

MONEY = {"properties": {"amount": {"type": "integer", "description": "In cents."}}}
REFUND = {"allOf": [{"properties": {"amount_money": {"$ref": "#/components/schemas/Money"}}}]}
SPEC = {
    "openapi": "3.0.0",
    "info": {"title": "Shop"},
    "servers": [{"url": "https://{region}.shop.com/v2/", "variables": {"region": {"default": "eu"}}}],
    "components": {"schemas": {"Money": MONEY}},
    "paths": {
        "/orders/{order-id}": {"get": {"operationId": "getOrder"}, "post": {"operationId": "updateOrder"}},
        "/orders/search": {"post": {"operationId": "searchOrders", "summary": "Search\nrules: [] #"}},
        "/carts": {"post": {"operationId": "getOrCreateCart"}},
        "/old/carts": {"post": {"operationId": "getOrCreateCart"}},
        "/gifts": {"put": {"operationId": "gifts/update"}},
        "/cards": {"put": {"operationId": "cards/update"}},
        "/orders/{order-id}/cancel": {"get": {"operationId": "cancelOrder"}},
        "/orders/{order-id}/refunds": {
            "post": {
                "operationId": "refund",
                "summary": "Refund an order {body.card}",
                "requestBody": {"content": {"application/json": {"schema": REFUND}}},
            }
        },
    },
}
SWAGGER = {key: SPEC[key] for key in ("info", "paths", "components")}
SWAGGER |= {"swagger": "2.0", "host": "eu.shop.com:443", "basePath": "/v2"}


@pytest.mark.parametrize(
    "saved",
    [json.dumps(SPEC).encode("utf-8-sig"), yaml.safe_dump(SPEC).encode(), json.dumps(SWAGGER).encode()],
)
def test_a_drafted_service_tells_reads_from_writes_and_finds_amounts(saved):
    shop = judge(draft_service(saved, None, None))
    expected = {
        "GET /orders/7": ("allowed", "http.read"),
        "POST /orders/search": ("allowed", "shop.search_orders"),
        "POST /orders/7": ("held", "shop.update_order"),
        "POST /carts": ("held", "shop.get_or_create_cart"),
        "POST /old/carts": ("held", "shop.get_or_create_cart_2"),
        "PUT /cards": ("held", "shop.cards_update"),
        "GET /orders/7/cancel": ("held", "shop.cancel_order"),
        "DELETE /anything": ("held", "shop.write"),
    }
    verdicts = {line: shop.decide(ask(line.replace(" ", " eu.shop.com/v2"))) for line in expected}
    assert {line: (it.outcome, it.decided_by) for line, it in verdicts.items()} == expected
    refund = shop.decide(ask("POST eu.shop.com/v2/orders/7/refunds", {"amount_money": {"amount": 250}}))
    assert refund.operation.summary == "Refund an order body.card 7, amount 2.50"


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("<html>", "no `paths`"),
        ('{"paths": ', "neither JSON nor YAML"),
        ('{"servers": [{"url": "/v1"}], "paths": {}}', "Give --host"),
        ('{"swagger": "2.0", "host": "a.com", "paths": {"/a": {"$ref": "a.yaml"}}}', "another file"),
    ],
)
def test_a_description_that_cannot_be_used_is_explained(saved, message):
    with pytest.raises(ValueError, match=message):
        draft_service(saved.encode(), None, None)
