# The storefront's own index. `sakuin local --sample` fills its source.
timeZone: Asia/Tokyo
cors: ["http://127.0.0.1:8000", "http://localhost:8000"]

sources:
  products: { partitionKey: product_id }

indexes:
  products:
    source: products
    public: true
    # Remove this if your products are not named in Japanese.
    language: ja
    fields:
      name: text
      description: { type: text, substrings: false }
      # The colours or sizes of one product share a family.
      family: keyword
      category: keyword
      price: number
      sales: number
    rankBy: -sales
