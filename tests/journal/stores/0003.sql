BEGIN TRANSACTION;
CREATE TABLE talekeeper_branches (
	campaign_id BIGINT NOT NULL, 
	name TEXT NOT NULL, 
	head INTEGER NOT NULL, 
	redo TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	PRIMARY KEY (campaign_id, name), 
	FOREIGN KEY(campaign_id) REFERENCES talekeeper_campaigns (id) ON DELETE CASCADE
);
INSERT INTO "talekeeper_branches" VALUES(1301256532834047675,'main',92,'[93]',38);
INSERT INTO "talekeeper_branches" VALUES(1301256532834047675,'break-the-door',68,'[]',1);
CREATE TABLE talekeeper_briefs (
	campaign_id BIGINT NOT NULL, 
	turn TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (campaign_id, turn), 
	FOREIGN KEY(campaign_id) REFERENCES talekeeper_campaigns (id) ON DELETE CASCADE
);
CREATE TABLE talekeeper_campaigns (
	id BIGINT NOT NULL, 
	name TEXT NOT NULL, 
	folded_name TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	latest_branch TEXT NOT NULL, 
	settings TEXT NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (folded_name)
);
INSERT INTO "talekeeper_campaigns" VALUES(1301256532834047675,'ashfall','ashfall',38,'main','{"trends_due": {"at": "2026-12-28T00:00:00+00:00", "branch": "main"}}');
CREATE TABLE talekeeper_entries (
	campaign_id BIGINT NOT NULL, 
	id INTEGER NOT NULL, 
	revision BIGINT NOT NULL, 
	stamp BIGINT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (campaign_id, id), 
	FOREIGN KEY(campaign_id) REFERENCES talekeeper_campaigns (id) ON DELETE CASCADE
);
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,1,1,738872321227436146,'{"kind":"cast","id":1,"at":"2027-01-02T00:00:00Z","name":"Ilse","player":"sam"}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,2,1,738872321227436146,'{"kind":"cast","id":2,"parent":1,"at":"2027-01-02T00:00:00Z","name":"Brann","player":"kit"}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,3,1,738872321227436146,'{"kind":"ledger","id":3,"parent":2,"at":"2027-01-02T00:00:00Z","ledger":"party.ledger","writer":"file","changes":[{"block":"26f5cbd167aea28a","text":"| Name | Class | User |\n|---|---|---|","position":[0],"gap":""},{"block":"0493e22aa055e4c7","text":"| Ilse | Smuggler | @sam |","position":[1],"gap":"\n"},{"block":"f5405c410a223a3b","text":"| Brann | Soldier | @kit |","position":[2],"gap":"\n"},{"block":"end","text":"","position":[2147483648],"gap":"\n"}]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,4,1,738872321227436146,'{"kind":"ledger","id":4,"parent":3,"at":"2027-01-02T00:00:00Z","ledger":"world.ledger","writer":"file","changes":[{"block":"737fcf9afd91f39c","text":"# Ashfall","position":[0],"gap":""},{"block":"42ddda6cc553df31","text":"- A market town under a volcano. Its reeve is Oda Marsh.","position":[1],"gap":"\n"},{"block":"e8ff927c0eaf2753","text":"- The bell of Saint Orrin rings by itself before an eruption. It is missing.","position":[2],"gap":"\n"},{"block":"end","text":"","position":[2147483648],"gap":"\n"}]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,5,1,738872321227436146,'{"kind":"ledger","id":5,"parent":4,"at":"2027-01-02T00:00:00Z","to":[],"ledger":"world.ledger","writer":"file","changes":[{"block":"ea17f177fa5d615b","text":"# GM only","position":[3],"gap":"\n\n"},{"block":"f617c32d50fc605c","text":"- Corvin sank the bell because Oda meant to bar the gates when it rang.","position":[4],"gap":"\n"}]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,6,1,738872321227436146,'{"kind":"session_start","id":6,"parent":5,"at":"2027-01-02T00:00:00Z","number":1}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,7,1,738872321227436146,'{"kind":"scene","id":7,"parent":6,"at":"2027-01-02T00:00:00Z","place":"The Cinder Cup, Ashfall","present":["Ilse","Brann"],"story_time":"Day 1"}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,8,1,738872321227436146,'{"kind":"turn","id":8,"parent":7,"at":"2026-12-18T00:02:00Z","speaker":"GM","text":"It has been snowing ash on Ashfall for nine days. It lies on the sills of the Cinder Cup and turns the beer grey, and the mountain above the town has not made a sound.","in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,9,1,738872321227436146,'{"kind":"turn","id":9,"parent":8,"at":"2026-12-18T00:04:00Z","speaker":"Brann","text":"I put my hand over my mug. \"Mountains are supposed to rumble first.\"","in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,10,1,738872321227436146,'{"kind":"turn","id":10,"parent":9,"at":"2026-12-18T00:06:00Z","speaker":"GM","text":"A narrow woman in a reeve''s chain sits down without asking. Her name is Oda Marsh. \"Ours always has. For three hundred years the bell of Saint Orrin rang by itself a day before the fire came. Ten nights ago someone took it out of the tower.\"","in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,11,1,738872321227436146,'{"kind":"turn","id":11,"parent":10,"at":"2026-12-18T00:08:00Z","speaker":"Ilse","text":"\"Who steals a thing that weighs more than a cow?\"","in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,12,1,738872321227436146,'{"kind":"turn","id":12,"parent":11,"at":"2026-12-18T00:10:00Z","speaker":"GM","text":"\"Someone with a cart and a key. There are two keys. I have one, and the other was buried with the last ringer.\" She slides a purse across. \"Find it before the mountain clears its throat.\"","in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,13,1,738872321227436146,'{"kind":"turn","id":13,"parent":12,"at":"2026-12-18T00:12:00Z","speaker":"Ilse","text":"I leave the purse where it is for just long enough to seem proud. \"I promise we will bring the bell back before the new moon.\"","in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,14,1,738872321227436146,'{"kind":"turn","id":14,"parent":13,"at":"2026-12-18T00:14:00Z","speaker":"Brann","text":"((Clarification: in this world the dead cannot be raised. I want deaths to count.))","offstage":true,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,15,1,738872321227436146,'{"kind":"turn","id":15,"parent":14,"at":"2026-12-18T00:16:00Z","speaker":"GM","text":"Agreed. Oda leaves her footprints in the ash on the floor, and by the time you finish your drinks they have filled in again.","in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,16,1,738872321227436146,'{"kind":"scene","id":16,"parent":15,"at":"2027-01-02T00:00:00Z","place":"The ringer''s tomb","present":["Ilse","Brann"],"story_time":"Day 2"}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,17,1,738872321227436146,'{"kind":"turn","id":17,"parent":16,"at":"2026-12-18T00:18:00Z","speaker":"GM","text":"The tomb is a low cave above the churchyard, and warm as a bakery. The slab has been moved and put back by someone who cared about getting it straight.","in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,18,1,738872321227436146,'{"kind":"turn","id":18,"parent":17,"at":"2026-12-18T00:20:00Z","speaker":"Brann","text":"I light a torch and shove the slab aside.","in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,19,1,738872321227436146,'{"kind":"turn","id":19,"parent":18,"at":"2026-12-18T00:22:00Z","speaker":"GM","text":"The old ringer lies with his hands open and empty. Above his head a spiral with three hooked arms is carved into the cave wall. The cuts are fresh and white.","in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,20,1,738872321227436146,'{"kind":"turn","id":20,"parent":19,"at":"2026-12-18T00:24:00Z","speaker":"Ilse","text":"I take a rubbing of it on the back of our contract.","in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,21,1,738872321227436146,'{"kind":"turn","id":21,"parent":20,"at":"2026-12-18T00:26:00Z","to":["Ilse"],"speaker":"GM","text":"As you lean in, you smell lamp oil and aniseed. You know one man who smells like that: your brother Corvin, who is supposed to have drowned.","in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,22,1,738872321227436146,'{"kind":"turn","id":22,"parent":21,"at":"2026-12-18T00:28:00Z","speaker":"Ilse","text":"\"Nothing here,\" I say, rather quickly. \"Let''s try the carters.\"","in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,23,1,738872321227436146,'{"kind":"turn","id":23,"parent":22,"at":"2026-12-18T00:30:00Z","speaker":"Brann","text":"\"You''ve gone the same colour as the weather.\"","in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,24,1,738872321227436146,'{"kind":"session_end","id":24,"parent":23,"at":"2027-01-02T00:00:00Z","number":1}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,25,1,738872321227436146,'{"kind":"session_start","id":25,"parent":24,"at":"2027-01-02T00:00:00Z","number":2}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,26,1,738872321227436146,'{"kind":"scene","id":26,"parent":25,"at":"2027-01-02T00:00:00Z","place":"Marcus''s yard","present":["Ilse","Brann"],"story_time":"Day 3"}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,27,1,738872321227436146,'{"kind":"turn","id":27,"parent":26,"at":"2026-12-25T00:32:00Z","speaker":"GM","text":"Marcus Dray hires out every cart in Ashfall and lends money to everyone who cannot afford one. He is feeding a goat from his own plate.","session":2,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,28,1,738872321227436146,'{"kind":"turn","id":28,"parent":27,"at":"2026-12-25T00:34:00Z","speaker":"Brann","text":"\"Who hired a heavy wagon ten nights ago?\"","session":2,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,29,1,738872321227436146,'{"kind":"turn","id":29,"parent":28,"at":"2026-12-25T00:36:00Z","speaker":"GM","text":"\"A customer,\" says Marcus. \"It went down the river road and came back wet. That much is free. If you mean to follow it through the burning fields you will want salamander hide, and I have one coat of it.\"","session":2,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,30,1,738872321227436146,'{"kind":"turn","id":30,"parent":29,"at":"2026-12-25T00:38:00Z","speaker":"Ilse","text":"\"How much?\"","session":2,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,31,1,738872321227436146,'{"kind":"turn","id":31,"parent":30,"at":"2026-12-25T00:40:00Z","speaker":"GM","text":"\"Five hundred. No hurry. I like to be thought of.\"","session":2,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,32,1,738872321227436146,'{"kind":"turn","id":32,"parent":31,"at":"2026-12-25T00:42:00Z","speaker":"Ilse","text":"I sign. Remember I owe Marcus 500 gold for the salamander coat.","session":2,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,33,1,738872321227436146,'{"kind":"enter","id":33,"parent":32,"at":"2027-01-02T00:00:00Z","name":"Tovik"}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,34,1,738872321227436146,'{"kind":"turn","id":34,"parent":33,"at":"2026-12-25T00:44:00Z","speaker":"GM","text":"A young man unfolds himself from the hayloft, with ink on his cuffs and a surveyor''s chain over his shoulder.","session":2,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,35,1,738872321227436146,'{"kind":"turn","id":35,"parent":34,"at":"2026-12-25T00:46:00Z","speaker":"Tovik","text":"\"Tovik Ansgar. I have been measuring the mountain, and it is four feet taller than it was in spring. May I come with you? I would like to be somewhere else.\"","session":2,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,36,1,738872321227436146,'{"kind":"turn","id":36,"parent":35,"at":"2026-12-25T00:48:00Z","speaker":"Brann","text":"\"Can you fight?\"","session":2,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,37,1,738872321227436146,'{"kind":"turn","id":37,"parent":36,"at":"2026-12-25T00:50:00Z","speaker":"Tovik","text":"\"I can tell you exactly how far away the fight is.\"","session":2,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,38,1,738872321227436146,'{"kind":"scene","id":38,"parent":37,"at":"2027-01-02T00:00:00Z","place":"The ferry at Sallow Crossing","present":["Ilse","Brann","Tovik"],"story_time":"Day 5"}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,39,1,738872321227436146,'{"kind":"turn","id":39,"parent":38,"at":"2026-12-25T00:52:00Z","speaker":"GM","text":"The river steams. The ferryman, Old Pell, wears a wet scarf over his face and will not take coin. \"My daughter is in Ashfall,\" he says. \"She won''t leave while the bell is silent. She thinks silent means safe.\"","session":2,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,40,1,738872321227436146,'{"kind":"turn","id":40,"parent":39,"at":"2026-12-25T00:54:00Z","speaker":"Brann","text":"\"I swear I will get your daughter out before the fire comes. What is her name?\"","session":2,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,41,1,738872321227436146,'{"kind":"turn","id":41,"parent":40,"at":"2026-12-25T00:56:00Z","speaker":"GM","text":"\"Wren. She keeps the bees.\" He poles you across without another word.","session":2,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,42,1,738872321227436146,'{"kind":"turn","id":42,"parent":41,"at":"2026-12-25T00:58:00Z","to":["Ilse"],"speaker":"GM","text":"On the far bank Pell catches your sleeve. \"You have his chin. He is at the drowned mill, and he said you would come. The password at the mill door is heron.\"","session":2,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,43,1,738872321227436146,'{"kind":"turn","id":43,"parent":42,"at":"2026-12-25T01:00:00Z","speaker":"Tovik","text":"I measure the water. It is nearly hot enough for tea.","session":2,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,44,1,738872321227436146,'{"kind":"turn","id":44,"parent":43,"at":"2026-12-25T01:02:00Z","speaker":"Brann","text":"Then I make tea.","session":2,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,45,1,738872321227436146,'{"kind":"session_end","id":45,"parent":44,"at":"2027-01-02T00:00:00Z","number":2}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,46,1,738872321227436146,'{"kind":"session_start","id":46,"parent":45,"at":"2027-01-02T00:00:00Z","number":3}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,47,1,738872321227436146,'{"kind":"scene","id":47,"parent":46,"at":"2027-01-02T00:00:00Z","place":"Camp in the burning fields","present":["Ilse","Brann","Tovik"],"story_time":"Day 8"}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,48,1,738872321227436146,'{"kind":"turn","id":48,"parent":47,"at":"2027-01-01T01:04:00Z","speaker":"GM","text":"Blue flames stand in the stubble like a second crop. You camp on a slab of old road, the only cold thing for a mile.","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,49,1,738872321227436146,'{"kind":"turn","id":49,"parent":48,"at":"2027-01-01T01:06:00Z","speaker":"Tovik","text":"I go off to take bearings from the ridge. Back in an hour.","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,50,1,738872321227436146,'{"kind":"leave","id":50,"parent":49,"at":"2027-01-02T00:00:00Z","name":"Tovik"}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,51,1,738872321227436146,'{"kind":"turn","id":51,"parent":50,"at":"2027-01-01T01:08:00Z","speaker":"Ilse","text":"I wait until his lantern is small. \"Brann, I know who took the bell. It was my brother Corvin. I let everyone think he drowned, because the other choice was seeing him hanged.\"","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,52,1,738872321227436146,'{"kind":"turn","id":52,"parent":51,"at":"2027-01-01T01:10:00Z","speaker":"Brann","text":"I turn the sausages for a while. \"Why would he want the town to burn?\"","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,53,1,738872321227436146,'{"kind":"turn","id":53,"parent":52,"at":"2027-01-01T01:12:00Z","speaker":"Ilse","text":"\"He wouldn''t. That is what frightens me.\"","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,54,1,738872321227436146,'{"kind":"turn","id":54,"parent":53,"at":"2027-01-01T01:14:00Z","speaker":"Brann","text":"\"I won''t tell the boy. But you will have to.\"","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,55,1,738872321227436146,'{"kind":"enter","id":55,"parent":54,"at":"2027-01-02T00:00:00Z","name":"Tovik"}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,56,1,738872321227436146,'{"kind":"turn","id":56,"parent":55,"at":"2027-01-01T01:16:00Z","speaker":"Tovik","text":"\"Six feet, now,\" I say. \"Why is nobody talking?\"","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,57,1,738872321227436146,'{"kind":"turn","id":57,"parent":56,"at":"2027-01-01T01:18:00Z","speaker":"Brann","text":"((Less description of the weather, please. We know it is ashy.))","session":3,"offstage":true,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,58,1,738872321227436146,'{"kind":"turn","id":58,"parent":57,"at":"2027-01-01T01:20:00Z","speaker":"GM","text":"Fair. You sleep badly and walk early.","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,59,1,738872321227436146,'{"kind":"scene","id":59,"parent":58,"at":"2027-01-02T00:00:00Z","place":"The drowned mill","present":["Ilse","Brann","Tovik"],"story_time":"Day 11"}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,60,1,738872321227436146,'{"kind":"turn","id":60,"parent":59,"at":"2027-01-01T01:22:00Z","speaker":"GM","text":"The mill stands to its waist in the river. Wagon ruts run up to it and do not come away. A rope as thick as a leg goes from the hoist straight down into the water.","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,61,1,738872321227436146,'{"kind":"turn","id":61,"parent":60,"at":"2027-01-01T01:24:00Z","speaker":"Tovik","text":"I put my ear to the rope.","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,62,1,738872321227436146,'{"kind":"turn","id":62,"parent":61,"at":"2027-01-01T01:26:00Z","speaker":"GM","text":"It hums. Far below, something very large is ringing and ringing, and the river is swallowing all of it.","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,63,1,738872321227436146,'{"kind":"turn","id":63,"parent":62,"at":"2027-01-01T01:28:00Z","speaker":"Tovik","text":"\"He hasn''t stolen it to keep it quiet. Or he has, but it was already ringing. How long has it been ringing?\"","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,64,1,738872321227436146,'{"kind":"turn","id":64,"parent":63,"at":"2027-01-01T01:30:00Z","speaker":"Ilse","text":"\"Twenty days.\"","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,65,1,738872321227436146,'{"kind":"turn","id":65,"parent":64,"at":"2027-01-01T01:32:00Z","speaker":"Brann","text":"\"And it gives one day''s warning.\"","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,66,1,738872321227436146,'{"kind":"turn","id":66,"parent":65,"at":"2027-01-01T01:34:00Z","speaker":"Tovik","text":"\"For an ordinary fire, yes.\"","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,67,1,738872321227436146,'{"kind":"turn","id":67,"parent":66,"at":"2027-01-01T01:36:00Z","speaker":"Brann","text":"I have heard enough. I put my shoulder through the door.","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,68,1,738872321227436146,'{"kind":"turn","id":68,"parent":67,"at":"2027-01-01T01:38:00Z","speaker":"GM","text":"The door gives, and so does the trap behind it. The hoist spins, the rope runs out, and the bell of Saint Orrin goes to the bottom of the river for good.","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,69,1,738872321227436146,'{"kind":"turn","id":69,"parent":66,"at":"2027-01-01T01:40:00Z","speaker":"Ilse","text":"I get in front of Brann before he can use his shoulder, and walk up the plank.","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,70,1,738872321227436146,'{"kind":"turn","id":70,"parent":69,"at":"2027-01-01T01:42:00Z","speaker":"Brann","text":"I count to fifty, loudly.","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,71,1,738872321227436146,'{"kind":"turn","id":71,"parent":70,"at":"2027-01-01T01:44:00Z","speaker":"Tovik","text":"I stay well back, for the sake of the measurements.","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,72,1,738872321227436146,'{"kind":"turn","id":72,"parent":71,"at":"2027-01-01T01:46:00Z","speaker":"GM","text":"Etched on the mill door is a coiled marking, a swirl that ends in three claws.","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,73,14,1318733376078732424,'{"kind":"group","id":73,"parent":72,"at":"2027-01-02T00:00:00Z","name":"Lanterns","joined":["Ilse"]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,74,15,2374249727102162035,'{"kind":"cast","id":74,"parent":73,"at":"2027-01-02T00:00:00Z","name":"Tovik","aliases":["the surveyor"],"model":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,75,16,186658950517160567,'{"kind":"turn","id":75,"parent":74,"at":"2027-01-02T00:00:00Z","to":["Lanterns"],"speaker":"GM","text":"The tunnel starts under the weir.","key":"k1","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,76,17,1627249021748211267,'{"kind":"edit","id":76,"parent":75,"at":"2027-01-02T00:00:00Z","cites":[75],"text":"The tunnel starts under the wheel.","speaker":"GM"}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,77,18,757573491490324452,'{"kind":"reveal","id":77,"parent":76,"at":"2027-01-02T00:00:00Z","to":["Brann"],"target":75}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,78,20,838828067048917501,'{"kind":"turn","id":78,"parent":77,"at":"2027-01-02T00:00:00Z","erased":true,"speaker":"Brann","text":"","key":"k2","session":3,"in_bulk":true,"digest":"0884fb2fe4f22ecf"}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,79,21,3310619274719523944,'{"kind":"thread_witnessed","id":79,"parent":78,"at":"2027-01-02T00:00:00Z","to":[],"draft":{"category":"world_events","summary":"The miller keeps a spare key.","details":"The miller keeps a spare key.","subcategory":"player_note","weight":"significant","flags":["player_initiated","plot_critical"],"by":"Brann","decay":"slow"}}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,80,22,3071156798373148571,'{"kind":"thread_change","id":80,"parent":79,"at":"2027-01-02T00:00:00Z","to":[],"change":"pin","threads":["t79"]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,81,23,179546607841164557,'{"kind":"thread_witnessed","id":81,"parent":80,"at":"2027-01-02T00:00:00Z","draft":{"category":"world_events","summary":"Old Pell is dead.","details":"Old Pell is dead.","subcategory":"death","flags":["irreversible"],"entities":[{"name":"Old Pell"}],"slot":"Old Pell: life","value":"dead","metadata":{"name":"Old Pell","revived":false}}}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,82,24,3017127781159103690,'{"kind":"thread","id":82,"parent":81,"at":"2027-01-02T00:00:00Z","draft":{"category":"core","summary":"No harm to animals.","details":"No harm to animals.","subcategory":"safety_limit","weight":"profound","flags":["player_initiated","sensitive"],"by":"Ilse"}}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,83,25,1974335812177594104,'{"kind":"lore","id":83,"parent":82,"at":"2027-01-02T00:00:00Z","name":"Salamanders","text":"Salamanders shed once a year.","keywords":["salamander"]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,84,26,3503971425550117291,'{"kind":"trend_consent","id":84,"parent":83,"at":"2027-01-02T00:00:00Z","to":[],"subject":"sam","profile":"mvp"}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,85,27,206783408054572761,'{"kind":"trend_episode","id":85,"parent":84,"at":"2026-12-20T08:00:00Z","to":[],"subject":"sam","key":"2e02b810db59b7af","signals":[{"dimension":"body","signal_key":"fatigue","polarity":"up","intensity":"high"}]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,86,28,1840348100174124528,'{"kind":"trend_episode","id":86,"parent":85,"at":"2026-12-21T08:00:00Z","to":[],"subject":"sam","key":"9c28ab9d57aa976f","signals":[{"dimension":"body","signal_key":"fatigue","polarity":"up","intensity":"high"}]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,87,29,4107347273112598603,'{"kind":"trend_episode","id":87,"parent":86,"at":"2026-12-22T08:00:00Z","to":[],"subject":"sam","key":"d26f3653a90f797f","signals":[{"dimension":"body","signal_key":"fatigue","polarity":"up","intensity":"high"}]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,88,30,2554030371635906308,'{"kind":"trend_episode","id":88,"parent":87,"at":"2026-12-23T08:00:00Z","to":[],"subject":"sam","key":"96b5b058ee870e0d","signals":[{"dimension":"body","signal_key":"fatigue","polarity":"up","intensity":"high"}]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,89,31,2686474848435950864,'{"kind":"trend_episode","id":89,"parent":88,"at":"2026-12-24T08:00:00Z","to":[],"subject":"sam","key":"e2561b21f8834170","signals":[{"dimension":"body","signal_key":"fatigue","polarity":"up","intensity":"high"}]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,90,32,2249114513148649129,'{"kind":"trend_episode","id":90,"parent":89,"at":"2026-12-25T08:00:00Z","to":[],"subject":"sam","key":"3b914dc573676206","signals":[{"dimension":"body","signal_key":"fatigue","polarity":"up","intensity":"high"}]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,91,33,4335115573380370676,'{"kind":"trend_episode","id":91,"parent":90,"at":"2026-12-26T08:00:00Z","to":[],"subject":"sam","key":"4c890c8e2c98cbbe","signals":[{"dimension":"body","signal_key":"fatigue","polarity":"up","intensity":"high"}]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,92,34,1842949608019024647,'{"kind":"trend_run","id":92,"parent":91,"at":"2027-01-02T00:00:00Z","to":[],"subject":"sam","as_of":"2026-12-27T00:00:00Z","profile":"mvp"}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,93,35,2908600632195019132,'{"kind":"turn","id":93,"parent":92,"at":"2027-01-02T00:00:00Z","speaker":"GM","text":"A dropped turn.","session":3,"in_bulk":true}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,94,36,3123762912176200798,'{"kind":"thread","id":94,"parent":75,"origin":82,"at":"2027-01-02T00:00:00Z","draft":{"category":"core","summary":"No harm to animals.","details":"No harm to animals.","subcategory":"safety_limit","weight":"profound","flags":["player_initiated","sensitive"],"by":"Ilse"}}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,95,36,3123762912176200798,'{"kind":"lore","id":95,"parent":94,"origin":83,"at":"2027-01-02T00:00:00Z","name":"Salamanders","text":"Salamanders shed once a year.","keywords":["salamander"]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,96,36,3123762912176200798,'{"kind":"trend_consent","id":96,"parent":95,"origin":84,"at":"2027-01-02T00:00:00Z","to":[],"subject":"sam","profile":"mvp"}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,97,36,3123762912176200798,'{"kind":"trend_episode","id":97,"parent":96,"origin":85,"at":"2026-12-20T08:00:00Z","to":[],"subject":"sam","key":"2e02b810db59b7af","signals":[{"dimension":"body","signal_key":"fatigue","polarity":"up","intensity":"high"}]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,98,36,3123762912176200798,'{"kind":"trend_episode","id":98,"parent":97,"origin":86,"at":"2026-12-21T08:00:00Z","to":[],"subject":"sam","key":"9c28ab9d57aa976f","signals":[{"dimension":"body","signal_key":"fatigue","polarity":"up","intensity":"high"}]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,99,36,3123762912176200798,'{"kind":"trend_episode","id":99,"parent":98,"origin":87,"at":"2026-12-22T08:00:00Z","to":[],"subject":"sam","key":"d26f3653a90f797f","signals":[{"dimension":"body","signal_key":"fatigue","polarity":"up","intensity":"high"}]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,100,36,3123762912176200798,'{"kind":"trend_episode","id":100,"parent":99,"origin":88,"at":"2026-12-23T08:00:00Z","to":[],"subject":"sam","key":"96b5b058ee870e0d","signals":[{"dimension":"body","signal_key":"fatigue","polarity":"up","intensity":"high"}]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,101,36,3123762912176200798,'{"kind":"trend_episode","id":101,"parent":100,"origin":89,"at":"2026-12-24T08:00:00Z","to":[],"subject":"sam","key":"e2561b21f8834170","signals":[{"dimension":"body","signal_key":"fatigue","polarity":"up","intensity":"high"}]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,102,36,3123762912176200798,'{"kind":"trend_episode","id":102,"parent":101,"origin":90,"at":"2026-12-25T08:00:00Z","to":[],"subject":"sam","key":"3b914dc573676206","signals":[{"dimension":"body","signal_key":"fatigue","polarity":"up","intensity":"high"}]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,103,36,3123762912176200798,'{"kind":"trend_episode","id":103,"parent":102,"origin":91,"at":"2026-12-26T08:00:00Z","to":[],"subject":"sam","key":"4c890c8e2c98cbbe","signals":[{"dimension":"body","signal_key":"fatigue","polarity":"up","intensity":"high"}]}');
INSERT INTO "talekeeper_entries" VALUES(1301256532834047675,104,36,3123762912176200798,'{"kind":"trend_run","id":104,"parent":103,"origin":92,"at":"2027-01-02T00:00:00Z","to":[],"subject":"sam","as_of":"2026-12-27T00:00:00Z","profile":"mvp"}');
CREATE TABLE talekeeper_failures (
	id BIGINT NOT NULL, 
	campaign_id BIGINT, 
	at FLOAT NOT NULL, 
	message TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(campaign_id) REFERENCES talekeeper_campaigns (id) ON DELETE CASCADE
);
CREATE TABLE talekeeper_fingerprinted (
	campaign_id BIGINT NOT NULL, 
	revision BIGINT NOT NULL, 
	at FLOAT NOT NULL, 
	PRIMARY KEY (campaign_id), 
	FOREIGN KEY(campaign_id) REFERENCES talekeeper_campaigns (id) ON DELETE CASCADE
);
CREATE TABLE talekeeper_fingerprints (
	campaign_id BIGINT NOT NULL, 
	fingerprint BIGINT NOT NULL, 
	PRIMARY KEY (campaign_id, fingerprint), 
	FOREIGN KEY(campaign_id) REFERENCES talekeeper_campaigns (id) ON DELETE CASCADE
);
CREATE TABLE talekeeper_lessons (
	name TEXT NOT NULL, 
	value BIGINT NOT NULL, 
	until FLOAT NOT NULL, 
	PRIMARY KEY (name)
);
CREATE TABLE talekeeper_model_work (
	campaign_id BIGINT NOT NULL, 
	holder TEXT DEFAULT '' NOT NULL, 
	expires DOUBLE DEFAULT '0' NOT NULL, 
	calls BIGINT DEFAULT '0' NOT NULL, 
	tokens_in BIGINT DEFAULT '0' NOT NULL, 
	tokens_out BIGINT DEFAULT '0' NOT NULL, 
	dropped BIGINT DEFAULT '0' NOT NULL, 
	PRIMARY KEY (campaign_id), 
	FOREIGN KEY(campaign_id) REFERENCES talekeeper_campaigns (id) ON DELETE CASCADE
);
INSERT INTO "talekeeper_model_work" VALUES(1301256532834047675,'db1507533675febf',0.0,12,15970,4989,0);
CREATE TABLE talekeeper_notes (
	campaign_id BIGINT NOT NULL, 
	id INTEGER NOT NULL, 
	revision BIGINT NOT NULL, 
	stamp BIGINT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (campaign_id, id), 
	FOREIGN KEY(campaign_id) REFERENCES talekeeper_campaigns (id) ON DELETE CASCADE
);
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,1,2,3199957177874967348,'{"kind":"reading","id":1,"anchor":23,"read":[8,9,10,11,12,13,14,15,17,18,19,20,22,23,4,3],"covers":14}');
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,2,2,3199957177874967348,'{"kind":"summary","id":2,"anchor":23,"cites":[8,9,10,11,12,13,14,15,17,18,19,20,22,23],"built_on":[1],"level":"scene","text":"It has been snowing ash on Ashfall for nine days. It lies on the sills of the Cinder Cup and turns the beer grey, and the mountain above the town has not made a sound. A narrow woman in a reeve''s chain sits down without asking. Her name is Oda Marsh. \"Ours always has. For three hundred years the bell of Saint Orrin rang by itself a day before the fire came. Ten \"Someone with a cart and a key. There are two keys. I have one, and the other was buried with the last ringer.\" She slides a purse across. \"Find it before the mountain clears its throat.\" The old ringer lies with his hands open and empty. Above his head a spiral with three hooked arms is carved into the cave wall. The cuts are fresh and white. A market town under a volcano. Its reeve is Oda Marsh. The bell of Saint Orrin rings by itself before an eruption. It is missing.","first":23,"last":23,"private":true}');
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,3,3,3567133654077154875,'{"kind":"reading","id":3,"anchor":21,"read":[21,4,3],"covers":1}');
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,4,3,3567133654077154875,'{"kind":"summary","id":4,"anchor":21,"cites":[21],"built_on":[3],"level":"scene","text":"As you lean in, you smell lamp oil and aniseed. You know one man who smells like that: your brother Corvin, who is supposed to have drowned. A market town under a volcano. Its reeve is Oda Marsh. The bell of Saint Orrin rings by itself before an eruption. It is missing.","first":21,"last":21,"private":true}');
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,5,4,4507465976568012220,'{"kind":"reading","id":5,"anchor":32,"read":[27,28,29,30,31,32,3,4],"covers":6}');
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,6,4,4507465976568012220,'{"kind":"summary","id":6,"anchor":32,"cites":[27,28,29,30,31,32],"built_on":[5],"level":"scene","text":"Marcus Dray hires out every cart in Ashfall and lends money to everyone who cannot afford one. He is feeding a goat from his own plate. \"A customer,\" says Marcus. \"It went down the river road and came back wet. That much is free. If you mean to follow it through the burning fields you will want salamander hide, and I have one coat of \"Five hundred. No hurry. I like to be thought of.\" I sign. Remember I owe Marcus 500 gold for the salamander coat. | Ilse | Smuggler | @sam | | Brann | Soldier | @kit |","first":32,"last":32,"private":true}');
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,7,5,644517201158194371,'{"kind":"reading","id":7,"anchor":44,"read":[34,35,36,37,39,40,41,43,44,4,3],"covers":9}');
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,8,5,644517201158194371,'{"kind":"summary","id":8,"anchor":44,"cites":[34,35,36,37,39,40,41,43,44],"built_on":[7],"level":"scene","text":"A young man unfolds himself from the hayloft, with ink on his cuffs and a surveyor''s chain over his shoulder. \"Tovik Ansgar. I have been measuring the mountain, and it is four feet taller than it was in spring. May I come with you? I would like to be somewhere else.\" The river steams. The ferryman, Old Pell, wears a wet scarf over his face and will not take coin. \"My daughter is in Ashfall,\" he says. \"She won''t leave while the bell is silent. She thinks silent \"I swear I will get your daughter out before the fire comes. What is her name?\" The bell of Saint Orrin rings by itself before an eruption. It is missing. | Brann | Soldier | @kit |","first":44,"last":44}');
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,9,6,256719618483777038,'{"kind":"reading","id":9,"anchor":42,"read":[42,4,3],"covers":1}');
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,10,6,256719618483777038,'{"kind":"summary","id":10,"anchor":42,"cites":[42],"built_on":[9],"level":"scene","text":"On the far bank Pell catches your sleeve. \"You have his chin. He is at the drowned mill, and he said you would come. The password at the mill door is heron.\" A market town under a volcano. Its reeve is Oda Marsh. The bell of Saint Orrin rings by itself before an eruption. It is missing.","first":42,"last":42,"private":true}');
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,11,7,2080476338377687046,'{"kind":"reading","id":11,"anchor":72,"read":[48,49,56,57,58,60,61,62,63,64,65,66,69,70,71,72,4,3],"covers":16}');
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,12,7,2080476338377687046,'{"kind":"summary","id":12,"anchor":72,"cites":[48,49,56,57,58,60,61,62,63,64,65,66,69,70,71,72],"built_on":[11],"level":"scene","text":"Blue flames stand in the stubble like a second crop. You camp on a slab of old road, the only cold thing for a mile. The mill stands to its waist in the river. Wagon ruts run up to it and do not come away. A rope as thick as a leg goes from the hoist straight down into the water. It hums. Far below, something very large is ringing and ringing, and the river is swallowing all of it. \"He hasn''t stolen it to keep it quiet. Or he has, but it was already ringing. How long has it been ringing?\" The bell of Saint Orrin rings by itself before an eruption. It is missing. | Ilse | Smuggler | @sam |","first":72,"last":72}');
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,13,8,682818539976231126,'{"kind":"reading","id":13,"anchor":54,"read":[51,52,53,54,4,3],"covers":4}');
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,14,8,682818539976231126,'{"kind":"summary","id":14,"anchor":54,"cites":[51,52,53,54],"built_on":[13],"level":"scene","text":"I wait until his lantern is small. \"Brann, I know who took the bell. It was my brother Corvin. I let everyone think he drowned, because the other choice was seeing him hanged.\" I turn the sausages for a while. \"Why would he want the town to burn?\" \"He wouldn''t. That is what frightens me.\" \"I won''t tell the boy. But you will have to.\" A market town under a volcano. Its reeve is Oda Marsh. The bell of Saint Orrin rings by itself before an eruption. It is missing.","first":54,"last":54,"private":true}');
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,15,9,3375115453526386980,'{"kind":"summary","id":15,"anchor":24,"built_on":[4,2],"level":"session","text":"As you lean in, you smell lamp oil and aniseed. You know one man who smells like that: your brother Corvin, who is supposed to have drowned. A market town under a volcano. Its reeve is Oda Marsh. The It has been snowing ash on Ashfall for nine days. It lies on the sills of the Cinder Cup and turns the beer grey, and the mountain above the town has not made a sound. A narrow woman in a reeve''s","first":21,"last":23,"scenes":2,"private":true}');
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,16,10,4399327788429945762,'{"kind":"summary","id":16,"anchor":45,"built_on":[6,10,8],"level":"session","text":"Marcus Dray hires out every cart in Ashfall and lends money to everyone who cannot afford one. He is feeding a goat from his own plate. \"A customer,\" says Marcus. \"It went down the river road and On the far bank Pell catches your sleeve. \"You have his chin. He is at the drowned mill, and he said you would come. The password at the mill door is heron.\" A market town under a volcano. Its reeve A young man unfolds himself from the hayloft, with ink on his cuffs and a surveyor''s chain over his shoulder. \"Tovik Ansgar. I have been measuring the mountain, and it is four feet taller than it was","first":32,"last":44,"scenes":3,"private":true}');
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,17,11,2452797299764228142,'{"kind":"summary","id":17,"anchor":45,"built_on":[6,8],"level":"session","text":"Marcus Dray hires out every cart in Ashfall and lends money to everyone who cannot afford one. He is feeding a goat from his own plate. \"A customer,\" says Marcus. \"It went down the river road and A young man unfolds himself from the hayloft, with ink on his cuffs and a surveyor''s chain over his shoulder. \"Tovik Ansgar. I have been measuring the mountain, and it is four feet taller than it was","first":32,"last":44,"scenes":2,"private":true}');
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,18,12,714805989197077797,'{"kind":"summary","id":18,"anchor":72,"built_on":[15,16,14,12],"level":"story","text":"As you lean in, you smell lamp oil and aniseed. You know one man who smells like that: your brother Corvin, who is supposed to have drowned. A market town under a volcano. Its reeve is Oda Marsh. The Marcus Dray hires out every cart in Ashfall and lends money to everyone who cannot afford one. He is feeding a goat from his own plate. \"A customer,\" says Marcus. \"It went down the river road and On I wait until his lantern is small. \"Brann, I know who took the bell. It was my brother Corvin. I let everyone think he drowned, because the other choice was seeing him hanged.\" I turn the sausages Blue flames stand in the stubble like a second crop. You camp on a slab of old road, the only cold thing for a mile. The mill stands to its waist in the river. Wagon ruts run up to it and do not come","first":21,"last":72,"scenes":7,"private":true}');
INSERT INTO "talekeeper_notes" VALUES(1301256532834047675,19,13,3881778894977266604,'{"kind":"summary","id":19,"anchor":72,"built_on":[2,17,14,12],"level":"story","text":"It has been snowing ash on Ashfall for nine days. It lies on the sills of the Cinder Cup and turns the beer grey, and the mountain above the town has not made a sound. A narrow woman in a reeve''s Marcus Dray hires out every cart in Ashfall and lends money to everyone who cannot afford one. He is feeding a goat from his own plate. \"A customer,\" says Marcus. \"It went down the river road and A I wait until his lantern is small. \"Brann, I know who took the bell. It was my brother Corvin. I let everyone think he drowned, because the other choice was seeing him hanged.\" I turn the sausages Blue flames stand in the stubble like a second crop. You camp on a slab of old road, the only cold thing for a mile. The mill stands to its waist in the river. Wagon ruts run up to it and do not come","first":23,"last":72,"scenes":5,"private":true}');
CREATE TABLE talekeeper_tokens (
	id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	campaign_id BIGINT, 
	viewer TEXT NOT NULL, 
	made FLOAT NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (digest), 
	FOREIGN KEY(campaign_id) REFERENCES talekeeper_campaigns (id) ON DELETE CASCADE
);
CREATE TABLE talekeeper_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT talekeeper_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "talekeeper_version" VALUES('0003');
CREATE INDEX talekeeper_entries_by_revision ON talekeeper_entries (campaign_id, revision);
CREATE INDEX talekeeper_notes_by_revision ON talekeeper_notes (campaign_id, revision);
CREATE INDEX talekeeper_fingerprints_by_value ON talekeeper_fingerprints (fingerprint);
COMMIT;
