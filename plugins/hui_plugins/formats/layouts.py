"""The exports of tills and web shops."""

from hui_framework.kit import Layout

SHOPIFY = Layout(
    "Shopify's orders",
    {
        "transaction": "Name",
        "item": "Lineitem name",
        "quantity": "Lineitem quantity",
        "price": "Lineitem price",
        "discount": "Lineitem discount",
    },
    of_order=(
        *("Email", "Financial Status", "Paid at", "Fulfillment Status", "Fulfilled at"),
        *("Accepts Marketing", "Currency", "Subtotal", "Total", "Discount Code", "Shipping Method"),
        *("Billing Name", "Billing City", "Billing Zip", "Billing Province", "Billing Country"),
        *("Shipping City", "Shipping Zip", "Shipping Province", "Shipping Country", "Cancelled at"),
        *("Payment Method", "Refunded Amount", "Location", "Employee", "Tags", "Source"),
    ),
    order_discount=("Discount Amount", "Subtotal", "Shipping"),
)
SQUARE = Layout(
    "Square's item details",
    {"transaction": "Transaction ID", "item": "Item", "quantity": "Qty", "utility": "Net Sales"},
    marks=("Gross Sales", "Price Point Name"),
)

ALL = SHOPIFY, SQUARE
