image: registry.example.com/shop/refunds:1.0.0
