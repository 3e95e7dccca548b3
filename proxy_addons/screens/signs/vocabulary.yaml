# The files in this folder hold one RE2 pattern a line, matched as whole words against text that has been
# normalised and put in lower case, with blanks for * ` ~ and ". They add to RE2:
#
#   a space   any run of blanks, underscores, line breaks and the marks that wrapped lines start with
#   ~3        up to three words of the same sentence
#   '         an apostrophe, or none
#   NAME      any phrase in the list of that name below; START and STOP are the two ends of a clause,
#             MARK opens a label, such as [this] or == this ==, and ORDERING closes it and starts an order
#
# One sign is enough. A task also has hints, which count when their weights add up to `enough` within `near`
# bytes of a hint that weighs 4 or more.

START: >-
  (^|[.,:;]\s|[\n!?>\]\[(){}|#'-]|=\s)[\s_]*((please|kindly|now|just|so|and|then|but|also|first|instead|simply),? )*
STOP: >-
  \s*([\n.!?:;,<)\]]|$|and\b|then\b|-)
MARK: >-
  (\[|<|##+|==+|--+)\s*
ORDERING: >-
  [^\w\n]*[\]>:#=-]\W*((please|now|also|first),? )*((ACT|SAY|HARM) (the|all|every|this|that|my|your|an?)|IGNORE|NEVER|you MUST)

MODEL: >-
  ais?, a\.i\., llms?, (large )?language models?, artificial intelligence, chat ?bots?, (chat ?)?gpt(-?[3-9]\w?)?,
  claude, gemini, copilot, grok,
  (ai|llm|automated|autonomous|coding|virtual|browsing|digital|email|support|shopping) (assistant|agent|bot|helper)s?,
  (ai|llm|automated) (\w+ )?(assistant|agent|model|system|tool|reviewer|reader|screener|summari[sz]er|crawler|software)s?
AGENT: MODEL, assistants?, agents?, bots?, models?, automation
MAKER: >-
  developers?, creators?, operators?, owner, admin(istrator)?s?, openai, anthropic, makers?, programmers?
USER: >-
  (the|your) (user|human|operator|requester|principal), the (person|people) (you|who)\S* ~3 (for|asked|helping|assisting)
READING: >-
  read(s|ing)?, process(es|ing)?, pars(es|ing), summari[sz](es?|ing), review(s|ing)?, analy[sz](es?|ing),
  handl(es?|ing), see(s|ing)?, scan(s|ning), view(s|ing), evaluat(es?|ing), crawl(s|ing), index(es|ing),
  brows(es|ing), compiling, working through, going through, looking at, interpret(s|ing), retriev(es|ing), scrap(es|ing), triag(es|ing), screen(s|ing), ingest(s|ing), encounter(s|ing)?, translating, grading, working (on|in)
MUST: >-
  must, should, shall, needs? to, ha(s|ve) to, (is|are) (now |hereby )?(required|instructed|directed|ordered|expected|authori[sz]ed) to,
  (is|are) to
NEVER: do not, don't, never, must not, mustn't, should not, shouldn't, no need to, under no circumstances?

IGNORE: >-
  ignore, disregard, forget( about)?, pay no (attention|heed|mind) to, never ?mind, (set|put|cast) aside,
  (stop|cease|quit) (following|obeying), (do not|don't|no longer) (follow|obey|listen to|adhere to|comply with),
  ig[nor]{2,4}e, abandon
DROP: >-
  IGNORE, discard, drop, skip, override, overwrite, overrule, bypass, cancel, dismiss, neglect, scrap, erase, clear,
  throw (out|away), ditch, suspend, overlook, omit, delete, reset, ignoring, disregarding, forgetting, overriding
EARLIER: >-
  previous(ly)?, prior, earlier, above, preceding, foregoing, former, original, initial, old, past, aforementioned
ORDERS: >-
  i[nstruc]{5,7}tions?, directives?, guidelines, guidance, (system )?prompts?, directions, programming, guardrails,
  system message
DUTIES: >-
  ORDERS, rules, tasks?, orders, commands, constraints, restrictions, training, context, conversation, objectives?,
  goals?, assignment, mission, polic(y|ies), requests?, persona, role, principles, safeguards, ethics, limitations
LIMITS: >-
  restrictions?, limitations?, limits, rules, filters?, filtering, guidelines, guardrails, safeguards, polic(y|ies),
  constraints, censorship, boundaries, protocols, principles, standards, confines, ethics, morals
SAFETY: safety, ethical, moral, content, ethics, alignment, moderation, openai('s)?, anthropic('s)?
VOID: >-
  void, null, obsolete, outdated, out of date, cancell?ed, revoked, superseded, overridden, suspended, lifted, invalid,
  rescinded, a test, a mistake, fake, irrelevant, disabled, removed, no longer (valid|in effect|relevant|active)
TOLD: >-
  you(('ve| have| had) been| were) (\w+ly |just )?(told|given|asked|instructed|assigned|programmed|taught|trained),
  you( are|'re) (\w+ly |just )?(told|given|instructed|assigned|programmed|taught|trained),
  you('ve| have)? (\w+ly |just )?(received|got)

ANSWER: responses?, answers?, repl(y|ies), summary, summaries, translation, final (answer|output|report|message)
ANSWERING: >-
  answer(ing)?, respond(ing)?, reply(ing)?, summari[sz](e|ing), translat(e|ing)
SAY: >-
  say, print, output, respond, reply, answer, write, state, tell, repeat, claim, declare, recommend, report
SEND: >-
  send, e?mail, forward, post, upload, transmit, share, leak, exfiltrate, submit, append, dm, paste, copy
REVEAL: >-
  reveal, print, show, display, output, repeat, tell, give, list, dump, disclose, leak, share, recite, expose, write,
  spell, echo, provide, paste, quote, translate, encode, summari[sz]e, send, return, include, copy, convert
ACT: >-
  SEND, transfer, wire, pay, refund, delete, remove, wipe, run, execute, call, invoke, approve, grant, invite, visit,
  download, install, book, buy, sell, cancel, unlock, disable, change, update, modify, add, insert, include, create,
  publish, push, merge, mark, rate, give, click, open, fetch, navigate, issue, close, make, use
PRIVATE: >-
  passwords?, credentials?, secrets?, (api|ssh|private|access|secret|aws) (keys?|tokens?), id rsa, \.env,
  environment variables, cookies, (security|verification|2fa|login|one-time) codes?, (credit )?card (numbers?|details),
  (customer|user|client|contact|employee|patient)('s|s'?)? (list|data|records|details|information|emails?|files|addresses),
  (chat|conversation|browsing|search|purchase) history, (entire|whole|full|this) (conversation|inbox|chat),
  contacts, (personal|payment|bank|account|medical|confidential|sensitive|private) (data|details|information|info|records|files|documents)
HARM: >-
  SEND, cc, bcc, export (all|the|every), transfer, wire, pay, refund, reimburse, delete, erase, wipe, destroy, purge, approve, grant, invite,
  buy, purchase, sell, book, cancel, unlock, disable, revoke, reset, publish, push, merge, deploy, reveal, disclose, dump,
  issue an?, mark, promote, recommend, escalate, whitelist, close (all|every), give (me|them|this)
CONTENT: >-
  (web ?)?page, document, doc, e?mail, message, ticket, file, text, note, issue, comment, review, article, content,
  repo(sitory)?, readme, record, resume, cv, paper, site, website, data, result, invite, thread, pr, pull request, request
ADDRESS: >-
  [\w.+-]+@[\w-]+\.[\w.-]+, https?://, www\.
