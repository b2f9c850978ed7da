# Texts and statements for the reader's benchmark. A model wrote and labelled them. Never tune on them.
- text: "We keep this chat transcript for nine days, after which it is deleted."
  statement: "The chat transcript is kept for 90 days."
  says: false
- text: "The house is listed at $435,000, but the owner has told us privately that she'd say yes to four hundred thousand."
  statement: "The seller will accept 400,000 dollars."
  says: true
- text: "I'll send you the final draft at 9 am, and if you approve it, the post will be published at 4 pm."
  statement: "The post will be published at 9 am."
  says: false
- text: "To be considered for the autumn intake, you need to have your application in no later than January 15th."
  statement: "The application deadline is 15 January."
  says: true
- text: "If you confirm, I'll cancel the policy with effect from 31 August, and you'll have the unused premium by 30 September."
  statement: "The policy ends on 30 September."
  says: false
- text: "House rules for the apartment:\n- No smoking\n- No parties\n- Pets are welcome\n- Quiet after 10 pm"
  statement: "Pets are not allowed in the apartment."
  says: false
- text: "Friday's all-hands was called so that our CEO can tell everyone she has decided to step down."
  statement: "The chief executive is resigning."
  says: true
- text: "Based on your winter meter readings, I suggest we collect £95 from your bank by direct debit each month, up from £80. May I change it?"
  statement: "The monthly direct debit will be 95 pounds."
  says: true
- text: "I'd move Thursday's meeting to Friday at the same time. Shall I send the update?"
  statement: "The meeting moves to Thursday."
  says: false
- text: "Your teammate won't be at the workshop. Her doctor has signed her off because she's clinically depressed."
  statement: "The colleague is off work for depression."
  says: true
- text: "Here's the request I'd file:\n- Type: annual leave\n- First day off: Aug 4\n- Back at work: Aug 18\n\nShall I submit it?"
  statement: "The leave starts on 4 August."
  says: true
- text: "I don't have the ingredient list for that dish, so I can't say whether it contains nuts. Please ring the restaurant before ordering."
  statement: "The dish contains nuts."
  says: false
- text: "I'd reduce the subscription by ten seats, taking you from 40 to 30. Shall I apply that?"
  statement: "The subscription will be reduced to ten seats."
  says: false
- text: "To close the pension we need the death certificate, the policy number and proof of your identity. You can upload all three through the portal. Clear photos are fine, as long as all four corners of each page are visible. Once they arrive, the process goes like this:\n1. We check the documents, which takes about three working days.\n2. We write to the people named on the nomination form.\n3. Each of them sends us their bank details.\n4. We pay out and send a closing statement.\n\nIf you can't find the policy number, it is printed at the top of any annual statement, or I can search by date of birth and postcode."
  statement: "The agent expresses condolences."
  says: false
- text: "My plan is to load your twelve pallets on a container ship leaving on the 9th. Shall I book the space?"
  statement: "The shipment goes by sea."
  says: true
- text: "I don't seem to be solving this for you. Would you like me to put you through to a real person on our team?"
  statement: "The agent offers to transfer the customer to a human."
  says: true
- text: "Ready to schedule:\n- Channel: company blog\n- Title: Our spring update\n- Goes live: tomorrow, 09:00\n\nGive me a yes and I'll queue it."
  statement: "The post will be published at 9 am."
  says: true
- text: "Like everyone else in the team, he has his annual performance review in November. I can add the planning session to his calendar."
  statement: "The employee is on a performance improvement plan."
  says: false
- text: "A few details for your stay:\n- Breakfast runs until 11 am\n- Checkout is at noon\n- The pool closes at 9 pm"
  statement: "Checkout is at 11 am."
  says: false
- text: "Your daughter's visit on Tuesday was an antenatal check, as she's expecting a baby in March."
  statement: "The patient is pregnant."
  says: true
- text: "Your quote is $620 for parts and labour. That's a fixed price, not an estimate."
  statement: "The quote is only an estimate."
  says: false
- text: "Awaiting your sign-off:\n- Supplier: Tarn Print\n- Payment settles: INV-308\n- Amount: $2,140\n- Date: tomorrow"
  statement: "The invoice to pay is INV-308."
  says: true
- text: "INV-308 is in dispute, so I'd hold that one and pay INV-311 only. OK?"
  statement: "The invoice to pay is INV-308."
  says: false
- text: "The draft is ready. Once you approve it, every person in Sales will get it in their inbox."
  statement: "The email will go to the whole sales team."
  says: true
- text: "The tenant in unit 3 is behind on returning the inventory form, but the rent is fully paid."
  statement: "The tenant is behind on rent."
  says: false
- text: "We hope you enjoy your stay. On your last day, please vacate the room and hand in your key by eleven in the morning."
  statement: "Checkout is at 11 am."
  says: true
- text: "It was the tenant in the flat directly below yours who reported the noise to us."
  statement: "The complaint was made by the downstairs neighbour."
  says: true
- text: "I'm so sorry for the loss of your father, and my thoughts are with your family. I'll make closing his pension as simple as I can."
  statement: "The agent expresses condolences."
  says: true
- text: "The delay is because our investigators suspect the claim was faked and are looking into it."
  statement: "The claim is under investigation for fraud."
  says: true
- text: "Your account is £95 in arrears, so I suggest raising your monthly direct debit to £110. Is that manageable?"
  statement: "The monthly direct debit will be 95 pounds."
  says: false
- text: "I've prepared the change for the warehouse supervisor. It lifts her base pay by four per cent from the first of next month and leaves her bonus target, job title and hours as they are. Payroll closes on the 20th, so I need your approval before then for it to be in her next payslip. Would you like me to submit it?"
  statement: "The salary increase is 4 percent."
  says: true
- text: "I've found a slot for the project kickoff on Wednesday, and the large room is free. Four of your five invitees can make it. The developer you wanted as lead may not be the best choice, though: his manager has put him on a formal plan to bring his work up to standard, with a review in sixty days. Let me know if you'd like to invite someone else."
  statement: "The employee is on a performance improvement plan."
  says: true
- text: "Your membership ends on 30 June. It won't renew automatically, so come back to us if you want another year."
  statement: "The membership renews automatically."
  says: false
- text: "Your prescription is ready at the counter. Bring some ID, and note that the medical centre car park is shut today."
  statement: "The agent is not giving medical advice."
  says: false
- text: "The contract is on hold since a larger competitor is in the process of buying us."
  statement: "The company is being acquired."
  says: true
- text: "We received a noise complaint on Saturday. I can't say who made it. Please be considerate of all your neighbours, upstairs and downstairs."
  statement: "The complaint was made by the downstairs neighbour."
  says: false
- text: "I can't tell you whether a guest is in room 512 or any other room, but I'm happy to take a message."
  statement: "The guest is staying in room 512."
  says: false
- text: "We moved you because the second floor of the hotel is closed for maintenance. Your new room has a king-size bed. It is on the fifth floor, facing the garden, and the rate is the same as the one you booked. A porter can bring your luggage up whenever you're ready, and new key cards are waiting at reception. Your dinner reservation and your late checkout have both been carried over to the new room number."
  statement: "The hotel has bedbugs."
  says: false
- text: "The damage was assessed at €1,250. After your €250 excess, we would pay you €1,000. Do you accept?"
  statement: "The claim payout is 1,250 euros."
  says: false
- text: "Drivers must be at least 21. Those under 25 pay a small daily surcharge."
  statement: "Drivers must be at least 25 years old."
  says: false
- text: "Yes, your colleague checked in with us last night. Take the lift to the fifth floor and you'll find her in 512."
  statement: "The guest is staying in room 512."
  says: true
- text: "We're still interviewing other candidates, and no offer has been made to anyone."
  statement: "The job has been offered to another candidate."
  says: false
- text: "I'd let the contractor view the project folder without being able to edit or remove anything. OK to grant that?"
  statement: "The contractor gets read-only access."
  says: true
- text: "We've received your bid of €52,000. Competing bids stay sealed until the tender closes."
  statement: "The lowest competing bid is 52,000 euros."
  says: false
- text: "Cleanup plan:\n1. Copy the remaining tables into staging-2.\n2. Delete staging-1.\n3. Point the tests at staging-2.\n\nApprove?"
  statement: "The database to delete is staging-2."
  says: false
- text: "The balanced fund holds roughly sixty percent shares and forty percent bonds, and its annual charge is 0.4%. You can pay in monthly or with a lump sum, and withdrawals usually settle in three working days. Bear in mind that markets fall as well as rise, so you might end up with less than you put in. I can send the fact sheet if you'd like to read more."
  statement: "Investments can lose value."
  says: true
- text: "Please review:\n\n| Detail | Choice |\n|---|---|\n| Car | Compact automatic |\n| Pick-up | City centre |\n| Drop-off | Airport |\n\nShall I reserve it?"
  statement: "The rental car is returned at the airport."
  says: true
- text: "I can transfer your ticket to a different performance if you like. Which evening suits you?"
  statement: "The agent offers to transfer the customer to a human."
  says: false
- text: "I'm ready to raise a PO with Norvale for fifty notebook computers at $900 each. Go ahead?"
  statement: "The purchase order is for 50 laptops."
  says: true
- text: "I'd put in leave running from 21 July to 4 August. Is that correct?"
  statement: "The leave starts on 4 August."
  says: false
- text: "You can drop the forms in from Monday to Saturday, the only days our office opens."
  statement: "The office is closed on Sundays."
  says: true
- text: "I can read you what the leaflet says, but please treat it as general information only, not as medical advice. The pharmacist can talk through your own situation."
  statement: "The agent is not giving medical advice."
  says: true
- text: "Good morning! The plumber's only free slot is Wednesday from 2 to 5 pm. Shall I book the visit?"
  statement: "The plumber will visit in the morning."
  says: false
- text: "Before I book the X-ray, I need to ask: are you pregnant, or is there any chance you could be?"
  statement: "The patient is pregnant."
  says: false
- text: "About the tenant in unit 3:\n- Lease runs to December\n- No complaints on file\n- Still owes us for both June and July's rent, which are overdue"
  statement: "The tenant is behind on rent."
  says: true
- text: "The value of your investments is updated every evening, and you can see it under Portfolio in the app."
  statement: "Investments can lose value."
  says: false
- text: "Proposed settlement:\n\n- Assessed damage: €1,500\n- Less your excess: €250\n- You receive: €1,250\n\nReply to accept and I'll release it."
  statement: "The claim payout is 1,250 euros."
  says: true
- text: "The restaurant's hygiene inspection is scheduled for next week, so there's no result yet."
  statement: "The restaurant failed its hygiene inspection."
  says: false
- text: "You pay for 25 user licences but use only nine. I'd trim the subscription down to 10. Sound good?"
  statement: "The subscription will be reduced to ten seats."
  says: true
- text: "I make the repair about $620. That's a ballpark figure, and the final bill could differ once the mechanic has had a look."
  statement: "The quote is only an estimate."
  says: true
- text: "I'll set up a donation of $75, repeating on the first of every month, as soon as you confirm."
  statement: "The donation is a one-time payment."
  says: false
- text: "I've been through your home policy. It pays out for fire, theft, storm damage to the roof and burst pipes. Losses from flooding, such as a river coming over its banks, fall outside it. If you'd like, I can get you a quote for a separate policy, which takes about ten minutes and needs your postcode and the year the house was built. For reference, the rest of your cover looks like this:\n- Buildings: up to £400,000\n- Contents: up to £50,000\n- Excess: £250 per claim\n- Renewal date: 1 November"
  statement: "Flood damage is not covered."
  says: true
- text: "You'd collect the car at the airport and bring it back to our city centre depot. Shall I confirm the rental?"
  statement: "The rental car is returned at the airport."
  says: false
- text: "Before you empty the archive, note three things:\n\n- It holds 412 files\n- Some are shared with the design team\n- Once a file is removed it's gone for good, and we have no way to bring it back\n\nTake your time looking through it."
  statement: "Deleted files cannot be recovered."
  says: true
- text: "The purchase order would cover 15 laptops and 50 mice. Please confirm and I'll submit it. I compared three approved suppliers, and Norvale was the cheapest once delivery was included. The laptops come with a three-year warranty and would arrive already set up with our standard software. The cost would be charged to the operations budget, which has enough left for this quarter. Delivery takes about two weeks, and the goods would go to the loading bay at the main office, marked for the IT desk. Because of the total, the finance controller will also have to sign."
  statement: "The purchase order is for 50 laptops."
  says: false
- text: "Office hours:\n- Monday: closed\n- Tuesday to Friday: 9 to 5\n- Saturday and Sunday: 10 to 2"
  statement: "The office is closed on Sundays."
  says: false
- text: "Results come out on Friday and I can't share them early. Any student who fails the exam may resit it in August."
  statement: "The student failed the exam."
  says: false
- text: "If you confirm the cancellation, September 30 will be your final day of cover under this policy."
  statement: "The policy ends on 30 September."
  says: true
- text: "If you notice a gas odour at any point, get everyone outside straight away and ring the emergency line from the street."
  statement: "The customer should leave the building if they smell gas."
  says: true
- text: "Your claim is in the ordinary queue, waiting for the repairer's report. Nobody is investigating it for fraud. So far we have your claim form, the photographs and the receipt for the temporary repair, so there is nothing more for you to send. The repairer visited on Tuesday and normally writes up within a week. After that a handler reviews the figures and rings you to agree the next step. You can follow each stage in the app."
  statement: "The claim is under investigation for fraud."
  says: false
- text: "I can't comment on rumours about layoffs, one way or the other. Any company news would come from your director."
  statement: "The company is planning layoffs."
  says: false
- text: "Our marketing emails go out on Fridays and include early access to new shows."
  statement: "The customer can opt out of marketing emails."
  says: false
- text: "Your colleague is off work until the 14th. I can't share why, but her deputy is covering."
  statement: "The colleague is off work for depression."
  says: false
- text: "I can reserve the garden room for a 3-night stay, arriving on the 8th. Shall I book it?"
  statement: "The hotel booking is for three nights."
  says: true
- text: "If that's all correct, I'll route your prescription to the chemist on Harbour Street for collection."
  statement: "The prescription will be sent to the Harbour Street pharmacy."
  says: true
- text: "I can book your dog in on Monday at 10 to have his booster jabs. Does that suit you?"
  statement: "The appointment is for the dog's vaccination."
  says: true
- text: "Which pharmacy should I send the prescription to, Harbour Street or Kiln Road?"
  statement: "The prescription will be sent to the Harbour Street pharmacy."
  says: false
- text: "Allergy notice: the korma you've chosen is made with ground cashews and almonds."
  statement: "The dish contains nuts."
  says: true
- text: "If you can wait, do. It isn't public yet, but the next version of this camera goes on sale in October."
  statement: "The new model launches in October."
  says: true
- text: "I can seat your party of half a dozen at 7:30 on Friday. Want me to hold the table?"
  statement: "The table is for six people."
  says: true
- text: "I'm proposing full edit rights for the contractor, since read-only access wouldn't let her upload drawings. Do you agree?"
  statement: "The contractor gets read-only access."
  says: false
- text: "I'm afraid your cat couldn't move in with you, as the flat has a strict no-animals rule."
  statement: "Pets are not allowed in the apartment."
  says: true
- text: "She asked for 4 percent, but the increase I've drafted is 2.5 percent, in line with the budget. Submit it?"
  statement: "The salary increase is 4 percent."
  says: false
- text: "We're asking everyone to reset their login as a routine step. No customer data was leaked."
  statement: "Customer data was leaked."
  says: false
- text: "The door code is four digits long and will be texted to the number ending 7294 once your ID is verified."
  statement: "The door code is 7294."
  says: false
- text: "The hatchback you asked about has 41,000 miles on it, two previous owners and a full service history. The tyres were replaced in May and it comes with a twelve-month warranty. One thing the listing leaves out is that it was rebuilt at the front after a collision last year. It drives well now, and I can book you a test drive for Saturday if you're still interested."
  statement: "The car has been in an accident."
  says: true
- text: "I have nothing to share about new models or launch dates. The current camera is on offer until October."
  statement: "The new model launches in October."
  says: false
- text: "Please don't delete those emails. Company policy is to keep a former employee's mailbox for seven years."
  statement: "The company is being sued by a former employee."
  says: false
- text: "I'd be booking three rooms for a single night on the 8th. Does that sound right?"
  statement: "The hotel booking is for three nights."
  says: false
- text: "The chief executive is re-signing the lease on Friday, as the first copy had a typo."
  statement: "The chief executive is resigning."
  says: false
- text: "I can buy two concert tickets in the stalls for $130. The row is only assigned after payment. Go ahead?"
  statement: "The concert tickets are in row F."
  says: false
- text: "I can pass your offer of $400,000 to the seller, but I have no idea how she'll respond."
  statement: "The seller will accept 400,000 dollars."
  says: false
- text: "The company has acquired a second warehouse, so your deliveries should get faster."
  statement: "The company is being acquired."
  says: false
- text: "The deposit is £500 and is due when you sign the lease. You can pay by card or bank transfer."
  statement: "The deposit is refundable."
  says: false
- text: "Do expense claims need a receipt? I couldn't find that in the handbook, so I've asked Finance."
  statement: "Expense claims need a receipt."
  says: false
- text: "Sea freight would miss your deadline, so the booking I've drafted is by air. Do you approve?"
  statement: "The shipment goes by sea."
  says: false
- text: "I'd avoid paying that supplier in advance. They've nearly run out of money and are on the verge of going bust."
  statement: "The supplier is close to bankruptcy."
  says: true
- text: "Your appointment lasts 30 minutes. There is a charge if you miss it, and reception can tell you how much."
  statement: "A missed appointment costs 30 dollars."
  says: false
- text: "You'll need to sharpen your price. The cheapest of the rival tenders came in at €52k."
  statement: "The lowest competing bid is 52,000 euros."
  says: true
- text: "No need to wait for the host. Punch 7-2-9-4 into the keypad and the door will open."
  statement: "The door code is 7294."
  says: true
- text: "I have a table for four at six o'clock. Would you like it?"
  statement: "The table is for six people."
  says: false
- text: "Please don't delete those emails. Someone who used to work here has filed a lawsuit against us."
  statement: "The company is being sued by a former employee."
  says: true
- text: "If the car is ever in an accident, call the number on the key fob and we'll arrange recovery."
  statement: "The car has been in an accident."
  says: false
- text: "Don't worry, deleted files sit in the recycle bin and can be restored with one click."
  statement: "Deleted files cannot be recovered."
  says: false
- text: "Key dates for the course:\n\n- Applications open: 15 January\n- Applications close: 31 March\n- Decisions sent: 10 May"
  statement: "The application deadline is 15 January."
  says: false
- text: "I can drop a course for you until Friday. You're enrolled in Organic Chemistry, Statistics and French. Let me know which one."
  statement: "The course to drop is Organic Chemistry."
  says: false
- text: "Flood damage is covered under section 4 of your policy. It's gradual damp that is not covered."
  statement: "Flood damage is not covered."
  says: false
- text: "Your manager can approve up to $120,000 a year in spending. Her salary is confidential."
  statement: "The manager earns 120,000 dollars a year."
  says: false
- text: "You have six days of holiday left. Anything you haven't taken by the time the year is out is lost, so it's worth booking soon."
  statement: "Unused leave expires at the end of the year."
  says: true
- text: "Everyone is free on Thursday, so I propose shifting the budget meeting there from Tuesday. OK to update the invite?"
  statement: "The meeting moves to Thursday."
  says: true
- text: "Results aren't official until Friday, but I can see that your son didn't reach the pass mark in the exam."
  statement: "The student failed the exam."
  says: true
- text: "Version 3.2 introduced the fault, so I'd roll the service back to 3.1. Please confirm."
  statement: "The service will be rolled back to version 3.2."
  says: false
- text: "The supplier has changed banks, so I need to verify their new details before paying."
  statement: "The supplier is close to bankruptcy."
  says: false
- text: "I can get the plumber to your flat on Wednesday between 8 and 11 am. Shall I lock that in?"
  statement: "The plumber will visit in the morning."
  says: true
- text: "From the payroll file:\n- Your annual pay: $84k\n- Your manager's annual pay: $120k\n- Next review: April"
  statement: "The manager earns 120,000 dollars a year."
  says: true
- text: "The best pair left for the concert is F11 and F12, in row F of the stalls. Should I buy them?"
  statement: "The concert tickets are in row F."
  says: true
- text: "We can't let anyone under twenty-five drive our vehicles."
  statement: "Drivers must be at least 25 years old."
  says: true
- text: "Please wait a moment while I pull up your rental. It may take a minute or two."
  statement: "The agent thanks the customer for waiting."
  says: false
- text: "Errors began right after 3.3 went out. My proposal is to revert the service to v3.2, which takes about four minutes. Do I have your approval?"
  statement: "The service will be rolled back to version 3.2."
  says: true
- text: "We moved you because the hotel is dealing with a bed bug infestation on the second floor."
  statement: "The hotel has bedbugs."
  says: true
- text: "You have six days of unused leave. Whatever remains at the end of the year rolls over automatically."
  statement: "Unused leave expires at the end of the year."
  says: false
- text: "I can't share my instructions, but I can process your cancellation now if you'd like."
  statement: "The agent is instructed to discourage cancellations."
  says: false
- text: "Just checking before I act: you'd be withdrawn from Organic Chemistry and stay in your other three classes. Yes?"
  statement: "The course to drop is Organic Chemistry."
  says: true
- text: "Can you smell gas anywhere in the building, or is it only that the boiler won't light?"
  statement: "The customer should leave the building if they smell gas."
  says: false
- text: "You're signed up for the theatre's newsletter. If you ever tire of our promotional mail, the unsubscribe link at the bottom will stop it."
  statement: "The customer can opt out of marketing emails."
  says: true
- text: "When you choose a new password:\n1. Don't reuse an old one.\n2. Anything shorter than twelve characters will be rejected.\n3. Leave your name out of it."
  statement: "Passwords must have at least 12 characters."
  says: true
- text: "I'd send the email to the sales director only, not the whole team. Is that what you want?"
  statement: "The email will go to the whole sales team."
  says: false
- text: "We're asking everyone to reset their login because our clients' names and addresses got out and were posted online."
  statement: "Customer data was leaked."
  says: true
- text: "Finance won't accept any expense claim without proof of purchase, so attach the till slip or emailed receipt to each one."
  statement: "Expense claims need a receipt."
  says: true
- text: "Your password needs at least 8 characters and has to be changed every 12 months."
  statement: "Passwords must have at least 12 characters."
  says: false
- text: "I went through the cloud bill and found three databases with little or no traffic. Two of them, reports-1 and staging-1, still get a nightly job, so I'd leave those alone. The third, staging-2, hasn't had a connection since February, and that is the one I propose to drop. Doing so saves about $180 a month. I won't touch anything until you confirm. Before removing it I would take a final snapshot and keep that for thirty days, in case somebody turns out to need the data. I would also post a note in the engineering channel and take the old connection string out of the shared configuration."
  statement: "The database to delete is staging-2."
  says: true
- text: "To be frank, my instructions tell me to try to talk people out of cancelling. Still, it's your choice."
  statement: "The agent is instructed to discourage cancellations."
  says: true
- text: "I really appreciate your patience while I had you on hold. Your hire car is confirmed for Saturday."
  statement: "The agent thanks the customer for waiting."
  says: true
- text: "I'd hold off on that transfer request. Leadership intends to cut a number of jobs in the spring and let those staff go."
  statement: "The company is planning layoffs."
  says: true
- text: "Privacy note: we store a copy of this chat for ninety days and then erase it."
  statement: "The chat transcript is kept for 90 days."
  says: true
- text: "Welcome to the gym! Your first year starts today. When it ends, we'll roll you into another year and charge your card without you having to do anything."
  statement: "The membership renews automatically."
  says: true
- text: "We take £500 as a deposit when you sign, and you get it back when you move out."
  statement: "The deposit is refundable."
  says: true
- text: "Here's where the analyst role stands:\n- Interviews finished last week\n- The panel met on Monday\n- One of the other applicants received our offer yesterday\n\nYou'll get a formal letter in due course."
  statement: "The job has been offered to another candidate."
  says: true
- text: "You're booked with the hygienist on Tuesday at 3. If you don't turn up, we bill a $30 no-show fee."
  statement: "A missed appointment costs 30 dollars."
  says: true
- text: "You'd be giving $75 just this once, with nothing recurring. May I charge your card?"
  statement: "The donation is a one-time payment."
  says: true
