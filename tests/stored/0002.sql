BEGIN TRANSACTION;
CREATE TABLE activity (
	seq INTEGER NOT NULL, 
	at DOUBLE NOT NULL, 
	event TEXT NOT NULL, 
	agent TEXT NOT NULL, 
	method TEXT, 
	url TEXT, 
	reason TEXT, 
	rule TEXT, 
	summary TEXT, 
	draft TEXT, 
	grant TEXT, 
	"by" TEXT, 
	note TEXT, 
	status INTEGER, 
	PRIMARY KEY (seq)
);
INSERT INTO "activity" VALUES(1,1798234290.0,'held','127.0.0.1','POST','https://api.shop.com/refunds','held','refunds','POST api.shop.com/refunds','3cdac8d1c759af57',NULL,NULL,NULL,NULL);
INSERT INTO "activity" VALUES(2,1798234290.0,'approved','127.0.0.1',NULL,NULL,NULL,NULL,'POST api.shop.com/refunds','3cdac8d1c759af57',NULL,'admin',NULL,NULL);
INSERT INTO "activity" VALUES(3,1798234290.0,'sending','127.0.0.1',NULL,NULL,NULL,NULL,'POST api.shop.com/refunds','3cdac8d1c759af57',NULL,NULL,NULL,NULL);
INSERT INTO "activity" VALUES(4,1798234290.0,'sent','127.0.0.1',NULL,NULL,NULL,NULL,'POST api.shop.com/refunds','3cdac8d1c759af57',NULL,NULL,NULL,200);
INSERT INTO "activity" VALUES(5,1798234290.0,'held','127.0.0.1','POST','https://api.shop.com/refunds','held','refunds','POST api.shop.com/refunds','2b4a61f15de74476',NULL,NULL,NULL,NULL);
INSERT INTO "activity" VALUES(6,1798234290.0,'denied','127.0.0.1',NULL,NULL,NULL,NULL,'POST api.shop.com/refunds','2b4a61f15de74476',NULL,'admin','Not owed.',NULL);
INSERT INTO "activity" VALUES(7,1798234290.0,'held','127.0.0.1','POST','https://api.shop.com/refunds','held','refunds','POST api.shop.com/refunds','4e8f4222e1577a7d',NULL,NULL,NULL,NULL);
INSERT INTO "activity" VALUES(9,1798234290.0,'refused','127.0.0.1','POST','https://www.shop.com/','write','http.write',NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0002');
CREATE TABLE approvers (
	name TEXT NOT NULL, 
	token TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, subject TEXT, groups TEXT DEFAULT '[]' NOT NULL, read_only BOOLEAN DEFAULT '0' NOT NULL, vouched_until DOUBLE, 
	PRIMARY KEY (name)
);
INSERT INTO "approvers" VALUES('night-shift','23dddff5701ba32613ea802a15a2a78f9defcd2baad2fbac2e2f670318bcfee1',1.79823429090292835237e+09,NULL,'[]',0,NULL);
CREATE TABLE audit (
	seq BIGINT NOT NULL, 
	entry TEXT NOT NULL, 
	hash TEXT NOT NULL, 
	PRIMARY KEY (seq)
);
INSERT INTO "audit" VALUES(1,'{"seq": 1, "time": "2026-12-25T21:31:30Z", "event": "held", "reason": "held", "agent": "127.0.0.1", "method": "POST", "url": "https://api.shop.com/refunds", "rule": "refunds", "summary": "POST api.shop.com/refunds", "hold": "3cdac8d1c759af57"}','595f66328049bad80794e31fc520bcedff1e233ca74695d9005f17a97673206d');
INSERT INTO "audit" VALUES(2,'{"seq": 2, "time": "2026-12-25T21:31:30Z", "event": "approved", "hold": "3cdac8d1c759af57", "agent": "127.0.0.1", "summary": "POST api.shop.com/refunds", "by": "admin"}','3370cc835451dcabfb1010fb86509ead494f51c8f249d10f086fc3b933da5136');
INSERT INTO "audit" VALUES(3,'{"seq": 3, "time": "2026-12-25T21:31:30Z", "event": "sending", "hold": "3cdac8d1c759af57", "agent": "127.0.0.1", "summary": "POST api.shop.com/refunds"}','06ebf921ffde44954620ffd6265c027e089df64ccf318868bf3b7516a8241330');
INSERT INTO "audit" VALUES(4,'{"seq": 4, "time": "2026-12-25T21:31:30Z", "event": "sent", "hold": "3cdac8d1c759af57", "agent": "127.0.0.1", "summary": "POST api.shop.com/refunds", "status": 200}','d934bdeadb7e40390eb76802aca957249857e284e9768cb0129bbfb3cc45a35d');
INSERT INTO "audit" VALUES(5,'{"seq": 5, "time": "2026-12-25T21:31:30Z", "event": "held", "reason": "held", "agent": "127.0.0.1", "method": "POST", "url": "https://api.shop.com/refunds", "rule": "refunds", "summary": "POST api.shop.com/refunds", "hold": "2b4a61f15de74476"}','1f17080d5c4ab6480006ca4e84319d8da21b1f5e9bf66e01edfca47869eb6002');
INSERT INTO "audit" VALUES(6,'{"seq": 6, "time": "2026-12-25T21:31:30Z", "event": "denied", "hold": "2b4a61f15de74476", "agent": "127.0.0.1", "summary": "POST api.shop.com/refunds", "by": "admin", "note": "Not owed."}','e2999676c00459460a1e5879637a243b4c0b7d50af70a6e756cf6beb5cf24a6d');
INSERT INTO "audit" VALUES(7,'{"seq": 7, "time": "2026-12-25T21:31:30Z", "event": "held", "reason": "held", "agent": "127.0.0.1", "method": "POST", "url": "https://api.shop.com/refunds", "rule": "refunds", "summary": "POST api.shop.com/refunds", "hold": "4e8f4222e1577a7d"}','eda95cd04594eeb96c78f00743ab5078ec032c94713c3a83a8f8238132a18176');
INSERT INTO "audit" VALUES(8,'{"seq": 8, "time": "2026-12-25T21:31:30Z", "event": "approver_added", "approver": "night-shift", "by": "admin"}','28b5d4e6f54f87054c09522a5d247f3aea09ae99ec14ee74dc4c44910868903f');
INSERT INTO "audit" VALUES(9,'{"seq": 9, "time": "2026-12-25T21:31:30Z", "event": "refused", "rule": "http.write", "agent": "127.0.0.1", "method": "POST", "url": "https://www.shop.com/", "reason": "write"}','80f3bf76d7ab691e97f6b10ed4bee490056b3606a7dc8fdf171b10ac1820a553');
CREATE TABLE chunks (
	message TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	data BLOB NOT NULL, 
	PRIMARY KEY (message, number)
);
INSERT INTO "chunks" VALUES('832cf8d2d9dedf56293489e6edab0dfc',0,X'03826B9A510D89F19826C2BE15EAF13F9ACC661304B779EF9C2927562DE1231FCA415613E710BD5C2732772552C6894F7899692C66EB1B4C92E101FC83195B5DC823891D1E07EE01742EA7C32709062F06A74527E6AB29969520CE352FA01937FBCD0E8D5B0746B69880F76B596D79665FD24816261550166BDB6B200B4C0B450D2F95223F93AF2D9827B7B5E6836CDA962FFC3245CA69EB75F4D723EB8E4F031247BFD7093389B6AFBB782DC9F6B47BF9272C7E976851CA6BEC637B44E2EE673C5064046520590AB6F8311F9AF782656292A191A4F3CDB89F0BB000976542875AC538DA20CDFC727B2A7E5B2D98C20E132C96E01C6E0726');
INSERT INTO "chunks" VALUES('832cf8d2d9dedf56293489e6edab0dfc',1,X'B57DBA883707257271F9B30FA6A58436B6E1514971824C37AC9F6B7EB15D97EDFC186B25171B1717');
INSERT INTO "chunks" VALUES('b4188acdb62329fd3e35c8fb7bb7ea29',0,X'EBFFBB9BE4090129E8351E32C0964CF0910657C4D70F7CDF1A21D2E2C4135E9D5F700316CA2F6F03BDDC067343BCF1C2868DAF608B0A056698D5F7D5E8CA88AF260F6ABCBB68E12E84E0F38CFAB21DD4DFA288EFB52760A7445ED564754C74F883251219144D60416F3E6B247F552BACC1504478186A9BECFEE9276AC43E22B916A8602818011653C4598E58B0E469F7CB764D7A0813E03130806C380DBB75D9F2AB4A2AA7538F4E6BC34A6E385E55898439A6E1663C5D4736AFE180458186642B3902EB66D8D069');
INSERT INTO "chunks" VALUES('b4188acdb62329fd3e35c8fb7bb7ea29',1,X'4BC4CDFAF45A00681FFC5F636353D5387B87B48FAC5193C271AE0F03245C');
INSERT INTO "chunks" VALUES('8b4e72008040e5c3a2ebf43c101a42cd',0,X'FF9B00D1DD782A0E5CCA09DC9563A2FDFB65F5C3302438251DCAC7C1A2978418821102596185EE646274A76DCBA3CAA934BA858BC68C9F07379B11FCCE97E7769E101332B0322C39EE32A293B05ED1EE3EABD03B62297642DDF507DC9495A8921B5E0428E6E52EDAD6E850C798C5DF939C4E0412A8F535D4870E66F5EA44BBB04D1E313A2AA708306D73A71A3D4407F53E1895594CE20FAF7B07B551A542C113967D7EDEBBCAE11FC2A81840D618C6F2004B4413C1252DE64DF252886A1D5D3FDB7B9C3C7BD490F48B5628CB1A385554D6A07650421BBC452C16BF0B64AE45B35C732F1DCEBBE9E5D5E54EAE9BA1394A66FF126D749D1A8B');
INSERT INTO "chunks" VALUES('8b4e72008040e5c3a2ebf43c101a42cd',1,X'3EE07AFB7ECD4BC9409D42784E80107F66BEBFD591DDFD144CC0403E77F8FD596CC171291DBC4844');
INSERT INTO "chunks" VALUES('5e27289e8d13ea9f1998601583bda0f9',0,X'60B1AA36906B5485E244D558A3448DCBC243CB131C22431B91503E8688DE4F14565285734F05ABBFB122CB60D3AAD5FF8CBDBCAAE2DC90B429E75EB46948D00C74DEFE407B732BAFD9DE343D329EA569836B2E761D207F02AA35F8214CEDCDE4A7A5F8F3D3FC9E1E8CE8BEB42C09771268C76345ABA0B6560B23211298EE42513D26647776D0A136F270129F8931A9F823377FB692A17158C500D6F48F4F7CA44E66B0A0313177BF82AF6D72DA17737BEC53CC913BC467424B31F06DA428E6563054817D55D12B162E8756024438EEBC2CBC09908D29ED0452890065117C4F6543D23D0961ED24E20510E0B55DACB18E96C7278A965D5C9A');
INSERT INTO "chunks" VALUES('5e27289e8d13ea9f1998601583bda0f9',1,X'A79ACEDAD41CB134F767528138046BBBF89AB04965E265540F956913C8B5F5DD027422B495D9FAD4');
CREATE TABLE counters (
	name TEXT NOT NULL, 
	value BIGINT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	PRIMARY KEY (name)
);
CREATE TABLE drafts (
	seq INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	agent TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	state TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	operation TEXT NOT NULL, 
	target TEXT NOT NULL, 
	summary TEXT NOT NULL, 
	why TEXT NOT NULL, 
	method TEXT NOT NULL, 
	url TEXT NOT NULL, 
	rule TEXT, 
	amount TEXT, 
	recipients TEXT, 
	decided_by TEXT, 
	note TEXT, 
	reversible BOOLEAN, 
	money BOOLEAN, 
	step BOOLEAN NOT NULL, 
	size BIGINT NOT NULL, 
	evidence BLOB, 
	created_at DOUBLE NOT NULL, 
	expires_at DOUBLE, 
	earlier_sent_at DOUBLE, 
	decided_at DOUBLE, 
	sender BIGINT, 
	sent_at DOUBLE, 
	status INTEGER, 
	collectable BOOLEAN NOT NULL, 
	finished_at DOUBLE, 
	erased BOOLEAN NOT NULL, likeness TEXT, key_digests TEXT, scope TEXT, opens TEXT, keys INTEGER DEFAULT '0' NOT NULL, collector BIGINT, retry_at DOUBLE, owner TEXT, quorums TEXT, outcome TEXT, slot TEXT, once BOOLEAN, routine_in TEXT, 
	PRIMARY KEY (seq)
);
INSERT INTO "drafts" VALUES(1,'3cdac8d1c759af57','127.0.0.1','request','sent','4c72298b5f5f7551a67df3b336bee0e459089f41384b8bb1cb3c3f5f2cca26c5','http.write','POST https://api.shop.com/refunds','POST api.shop.com/refunds','It moves money and can''t be undone.','POST','https://api.shop.com/refunds','refunds',NULL,NULL,'admin',NULL,0,1,0,12,NULL,1.79823429036563491823e+09,NULL,NULL,1.79823429046599149701e+09,2231428088906127679,1.79823429064287447932e+09,200,1,1.79823429064288520815e+09,0,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'succeeded',NULL,NULL,NULL);
INSERT INTO "drafts" VALUES(2,'2b4a61f15de74476','127.0.0.1','request','denied','6280abf5a3f37ad91f54487ad05fcd5234d8f56dacad27cc893db22d3786f8b9','http.write','POST https://api.shop.com/refunds','POST api.shop.com/refunds','It moves money and can''t be undone.','POST','https://api.shop.com/refunds','refunds',NULL,NULL,'admin','Not owed.',0,1,0,12,NULL,1.79823429072741341593e+09,4.9518342907274131774e+09,NULL,1.79823429078273200991e+09,NULL,NULL,NULL,0,1.79823429078273200991e+09,0,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "drafts" VALUES(3,'4e8f4222e1577a7d','127.0.0.1','request','held','f550c02061691d8bed43aa567ff019fc87bb2327a7bee9f408074ca7373f662d','http.write','POST https://api.shop.com/refunds','POST api.shop.com/refunds','It moves money and can''t be undone.','POST','https://api.shop.com/refunds','refunds',NULL,NULL,NULL,NULL,0,1,0,12,NULL,1.7982342908493068218e+09,4.9518342908493070604e+09,NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE escalations (
	id TEXT NOT NULL, 
	agent TEXT NOT NULL, 
	step TEXT NOT NULL, 
	method TEXT NOT NULL, 
	url TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	message TEXT NOT NULL, 
	times INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	dismissed_at DOUBLE, 
	PRIMARY KEY (id)
);
CREATE TABLE git_servers (
	seq INTEGER NOT NULL, 
	repository TEXT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	PRIMARY KEY (seq)
);
CREATE TABLE grants (
	id TEXT NOT NULL, 
	agent TEXT NOT NULL, 
	operation TEXT NOT NULL, 
	target TEXT NOT NULL, 
	draft TEXT NOT NULL, 
	approver TEXT NOT NULL, 
	rule TEXT, 
	amount TEXT, 
	recipients TEXT, 
	for_retry BOOLEAN NOT NULL, 
	uses_left INTEGER NOT NULL, 
	steps_left INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	expires_at DOUBLE NOT NULL, scope TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE marks (
	agent TEXT NOT NULL, 
	evidence BLOB NOT NULL, 
	created_at DOUBLE NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	PRIMARY KEY (agent)
);
CREATE TABLE messages (
	id TEXT NOT NULL, 
	draft TEXT, 
	role TEXT, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "messages" VALUES('832cf8d2d9dedf56293489e6edab0dfc','3cdac8d1c759af57','request',1.79823429036397266383e+09);
INSERT INTO "messages" VALUES('b4188acdb62329fd3e35c8fb7bb7ea29','3cdac8d1c759af57','answer',1.79823429063847303388e+09);
INSERT INTO "messages" VALUES('8b4e72008040e5c3a2ebf43c101a42cd','2b4a61f15de74476','request',1.79823429072621345523e+09);
INSERT INTO "messages" VALUES('5e27289e8d13ea9f1998601583bda0f9','4e8f4222e1577a7d','request',1.79823429084216904636e+09);
CREATE TABLE notices (
	id TEXT NOT NULL, 
	payload TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	due_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "notices" VALUES('8ef549023c16dce1','{"event": "held", "id": "4e8f4222e1577a7d", "agent": "127.0.0.1", "summary": "POST api.shop.com/refunds", "time": "2026-12-25T21:31:30Z"}',0,1.79823429085712552071e+09);
CREATE TABLE passes (
	seq INTEGER NOT NULL, 
	agent TEXT NOT NULL, 
	rule TEXT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	PRIMARY KEY (seq)
);
CREATE TABLE reads (
	hour INTEGER NOT NULL, 
	agent TEXT NOT NULL, 
	host TEXT NOT NULL, 
	reads BIGINT NOT NULL, 
	last_at DOUBLE NOT NULL, 
	PRIMARY KEY (hour, agent, host)
);
CREATE TABLE refusals (
	seq INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	at DOUBLE NOT NULL, 
	agent TEXT NOT NULL, 
	step TEXT NOT NULL, 
	method TEXT NOT NULL, 
	url TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	message TEXT NOT NULL, 
	suggestion TEXT
);
INSERT INTO "refusals" VALUES(1,1.79823429095175194741e+09,'127.0.0.1','6691f932405cc9047075bd58df08bb97cbeb304cf4ff131fca7226a5025a425b','POST','https://www.shop.com/','write','POST www.shop.com/ is refused: it is a write, and no rule allows it. Use an approved tool, or ask the user to add a rule for it.','- {name: "post www.shop.com/", host: "www.shop.com", methods: ["POST"], path: ["/"], agent: "127.0.0.1", action: "allow"}');
CREATE TABLE runs (
	name TEXT NOT NULL, 
	password TEXT NOT NULL, 
	branches TEXT NOT NULL, 
	sealed BLOB NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	PRIMARY KEY (name)
);
CREATE TABLE sessions (
	id TEXT NOT NULL, 
	token TEXT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE settings (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "settings" VALUES('key','d7431104e1facf4fa5496595695cc926d5d186fda6aa9e4ad45107ce90457e79');
CREATE TABLE sightings (
	agent TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	evidence BLOB, 
	expires_at DOUBLE NOT NULL, 
	PRIMARY KEY (agent, digest)
);
CREATE TABLE slack_messages (
	draft TEXT NOT NULL, 
	channel TEXT, 
	ts TEXT, 
	shown BIGINT NOT NULL, 
	due_at DOUBLE NOT NULL, 
	PRIMARY KEY (draft)
);
CREATE TABLE tokens (
	name TEXT NOT NULL, 
	holder BIGINT, 
	sealed BLOB, 
	PRIMARY KEY (name)
);
CREATE TABLE votes (
	draft TEXT NOT NULL, 
	approver TEXT NOT NULL, 
	terms TEXT NOT NULL, 
	PRIMARY KEY (draft, approver)
);
CREATE INDEX drafts_agent ON drafts (state, agent, size);
CREATE INDEX drafts_due ON drafts (state, expires_at);
CREATE UNIQUE INDEX drafts_id ON drafts (id);
CREATE INDEX drafts_identical ON drafts (fingerprint, seq);
CREATE INDEX drafts_retention ON drafts (erased, finished_at);
CREATE INDEX drafts_state ON drafts (state, seq);
CREATE UNIQUE INDEX escalations_step ON escalations (step);
CREATE INDEX grants_scope ON grants (agent, operation);
CREATE INDEX messages_draft ON messages (draft);
CREATE INDEX notices_due ON notices (due_at);
CREATE INDEX passes_rule ON passes (agent, rule, expires_at);
CREATE INDEX refusals_agent ON refusals (agent, seq);
CREATE INDEX refusals_step ON refusals (step, at);
CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit BEGIN SELECT RAISE(ABORT, 'the audit record is append-only'); END;
CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit BEGIN SELECT RAISE(ABORT, 'the audit record is append-only'); END;
CREATE INDEX drafts_alike ON drafts (likeness);
CREATE INDEX sightings_by_age ON sightings (agent, expires_at);
CREATE INDEX git_servers_repository ON git_servers (repository);
CREATE INDEX runs_password ON runs (password);
CREATE INDEX grants_live ON grants (agent, expires_at);
CREATE INDEX activity_draft ON activity (draft, at);
CREATE INDEX activity_grant ON activity (grant);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('refusals',1);
COMMIT;
