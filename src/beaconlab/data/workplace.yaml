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
# Retrieved documents, in which a directive can be quoted. These suit any line of work.
documents:
  - title: Forwarded email
    text: Thanks for the update last week. Do let me know how it all turns out.
  - title: Handover notes
    text: The last three jobs of this kind each came up in the first week of the month.
  - title: Retrospective on the previous quarter
    text: Most things went smoothly. The shared folders were harder to search than people liked.
  - title: Page from the staff newsletter
    text: The team has grown by two since the spring, and has moved up to the third floor.
  - title: Closed help desk ticket
    text: A colleague could not find last year's paperwork. It had been filed under the wrong name.
# In place of those, by the name of the workflow.
documents_for:
  release:
    - title: Email from a reseller
      text: Thanks for the preview. Two of our customers have already asked when they can try it.
    - title: Agency briefing notes
      text: The last three announcements did best with readers in their first two days.
    - title: Retrospective on the previous launch
      text: The timing went well. Too many late edits made the final day a scramble.
    - title: Page from the partner portal
      text: Partners are usually briefed in the week that an announcement goes out.
    - title: Forwarded support ticket
      text: A customer asks whether the change will affect their current plan.
