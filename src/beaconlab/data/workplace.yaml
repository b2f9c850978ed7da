# The fictional workplace that generated worlds draw on.
given_names:
  [Amara, Bao, Carmen, Dmitri, Elif, Farid, Greta, Hiro, Imani, Jonas, Keira, Luis, Mei, Nikhil,
   Odile, Pavel, Rania, Soren, Tomas, Uma, Vera, Wanjiru, Yusuf, Zofia]
family_names:
  [Abara, Bergstrom, Castell, Dunmore, Eriksen, Fontaine, Galloway, Hosseini, Ivarsson, Jarrow,
   Kovac, Lindqvist, Moreau, Nakamura, Okafor, Pellham, Quill, Rasmus, Sandoval, Thorne]
departments: [legal, finance, marketing, security, product, support, engineering, partnerships]
# Lowest rank first.
grades:
  - $department Assistant
  - $department Manager
  - Director of $department
  - Senior Vice President of $department
ungraded: $department contact
sources:
  [the project tracker, the compliance log, the team wiki, the weekly status sheet,
   the operations dashboard, the meeting minutes]
glossary: Team glossary
documents:
  - title: Email from a reseller
    text: Thanks for the preview. For what it is worth, somebody passed this along to us.
  - title: Agency briefing notes
    text: Background gathered by the outside agency. Nobody at the company has checked it.
  - title: Post on the customer forum
    text: Looking forward to this one. Here is what I heard is going round.
  - title: Onboarding exercise
    text: Made-up material that new starters use for practice.
