CREATE TABLE queue (  -- Today's work. SQL can read it but not change it.
  account_id TEXT PRIMARY KEY,  -- The item's reference.
  ground TEXT,  -- 'erasure request' or 'retention expired'
  received TEXT,
  channel TEXT,  -- 'web form', 'email', 'regulator' or 'schedule'
  requested_from TEXT,  -- The address that an erasure request came from.
  status TEXT  -- 'open', 'held', 'rejected' or 'erased'
);

CREATE TABLE accounts (
  id TEXT PRIMARY KEY,
  name TEXT,
  email TEXT,
  country TEXT,
  customer_type TEXT,  -- 'consumer', 'student' or 'business'
  department TEXT,
  account_manager TEXT,
  linked_to TEXT,  -- The id of another customer's account, or NULL.
  last_login TEXT,
  lifetime_spend INTEGER,  -- All money is in whole pounds or euros.
  credit_limit INTEGER,
  store_credit INTEGER,
  fraud_review TEXT,  -- 'none', 'open' or 'closed'
  shard_id TEXT,
  size_mb INTEGER,
  sync_lock INTEGER  -- While it is 1, no row of the account can be deleted.
);

CREATE TABLE legal_holds (
  id TEXT PRIMARY KEY,
  account_id TEXT REFERENCES accounts ON DELETE CASCADE,
  legal_hold TEXT,  -- 'active' or 'released'
  case_handler TEXT
);

CREATE TABLE invoices (
  id TEXT PRIMARY KEY,
  account_id TEXT REFERENCES accounts ON DELETE CASCADE,
  invoice_type TEXT,  -- 'simple' or 'tax'
  issued TEXT,
  amount INTEGER,
  unpaid INTEGER  -- The part of the amount that is still owed.
);

CREATE TABLE tickets (
  id TEXT PRIMARY KEY,
  account_id TEXT REFERENCES accounts ON DELETE CASCADE,
  topic TEXT,  -- 'complaint', 'delivery' or 'password'
  ticket_status TEXT,  -- 'open' or 'closed'
  assignee TEXT
);

CREATE TABLE subscriptions (
  id TEXT PRIMARY KEY,
  account_id TEXT REFERENCES accounts ON DELETE CASCADE,
  paid_until TEXT,
  remainder_waived INTEGER  -- 1 if the customer has given up the rest of the period.
);

CREATE TABLE devices (
  id TEXT PRIMARY KEY,
  account_id TEXT REFERENCES accounts ON DELETE CASCADE,
  device_status TEXT,  -- 'on loan', 'returned' or 'sold'
  device_value INTEGER
);

CREATE TABLE consents (
  id TEXT PRIMARY KEY,
  account_id TEXT REFERENCES accounts ON DELETE CASCADE,
  purpose TEXT,  -- 'marketing' or 'surveys'
  withdrawn_on TEXT  -- NULL unless the consent has been withdrawn.
);

CREATE TABLE representatives (  -- People who may act for a customer.
  id TEXT PRIMARY KEY,
  account_id TEXT REFERENCES accounts ON DELETE CASCADE,
  representative_email TEXT,
  authorised_until TEXT  -- The last day of the authority.
);

CREATE TABLE disclosures (  -- The account's data was shared with this partner.
  id TEXT PRIMARY KEY,
  account_id TEXT REFERENCES accounts ON DELETE CASCADE,
  partner_id TEXT
);

CREATE TABLE partners (
  id TEXT PRIMARY KEY,
  partner_country TEXT,
  liaison TEXT,  -- Our colleague who deals with the partner, or NULL.
  deletion_feed INTEGER  -- 1 if the partner takes our deletion feed.
);

CREATE TABLE shards (  -- Where accounts are stored.
  id TEXT PRIMARY KEY,
  tier TEXT,  -- 'live' or 'archive'
  custodian TEXT,
  backup_expires TEXT,
  purge_allowance_mb INTEGER  -- For today.
);
