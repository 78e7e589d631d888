# The storefront's own index. `sakuin local --sample` fills its source.
timeZone: Asia/Tokyo
cors: ["http://127.0.0.1:8000"]

sources:
  products: { partitionKey: product_id }

indexes:
  products:
    source: products
    public: true
    fields:
      name: text
      category: keyword
      price: number
