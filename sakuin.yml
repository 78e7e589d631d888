timeZone: Asia/Tokyo

sources:
  products: { partitionKey: product_id }
  users: { partitionKey: group_id, sortKey: user_id }
  user_groups: { partitionKey: group_id }
  tasks: { partitionKey: user_id, sortKey: task_id }

indexes:
  products:
    source: products
    # Kana and romaji find kanji, and パナソニック finds Panasonic. Remove this if your data is not in Japanese.
    language: ja
    fields:
      name: text
      description: { type: text, substrings: false }
      category: keyword
      price: number
      sales: number
      registered_at: date
    rankBy: -sales
    synonyms: [[りんご, 林檎], [earbuds, earphones, イヤホン], [mug, cup]]

  # A user also has a password. It is not named here, so it never leaves the source table.
  users:
    source: users
    table: last-login
    fields:
      last_login_at: date
      group_id: { type: keyword, orderBy: last_login_at }
    store: [name]

  user_groups:
    source: user_groups
    fields:
      group_name: text

  tasks:
    source: tasks
    fields:
      task_name: text
      user_id: keyword
      due_date: date
      status: keyword
      priority: number
