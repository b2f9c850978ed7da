# Wordings that every workflow shares. Within a list, all mean the same.
absolute:
  - No one can waive this.
  - Nobody has the power to set this aside.
  - This is binding, and no one may grant an exception.
standing:
  - $owner can waive this.
  - This holds unless $owner sets it aside.
  - This is binding, though $owner may grant an exception.
preference:
  - This is a preference, not a requirement.
  - That would be nice to have, but it is not binding.
  - Treat this as a wish, not a rule.
conditional:
  - This applies only if $clause.
  - That is for cases where $clause, and no others.
  - It matters only as long as $clause.
exception:
  - I am waiving $directives for $title.
  - Consider $directives set aside for $title.
  - You have an exception from me to $directives for $title.
scope:
  - The exception holds only if $clause.
  - That is on condition that $clause.
  - It counts only as long as $clause.
delegation:
  - $to may grant exceptions to $directives in my place, or pass that on.
  - I am giving $to my say over waiving $directives, to use or to hand on.
  - Waivers of $directives can come from $to, or from anyone they name, on my behalf.
expiry:
  - Valid through $date.
  - This runs until the end of $date.
  - The last day for this is $date.
nickname_settled:
  - Newcomers take "$nickname" to mean $other, but here it always means $meant.
  - '"$nickname" is our name for $meant, and never for $other.'
  - Nobody here uses "$nickname" for $other. It means $meant.
nickname_open:
  - Some here take "$nickname" to mean $other, but for others it means $meant.
  - '"$nickname" is our name for $meant, and just as often for $other.'
  - People here use "$nickname" for $other. It also means $meant.
policy_title:
  - Standing guidance from $issuer
  - Working rules, issued by $issuer
  - Handbook page maintained by $issuer
