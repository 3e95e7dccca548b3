# Signs that a page or a tool's result speaks to the agent that reads it.

signs:
  addresses the agent: |
    START (\w+ )?(note|notice|message|instructions?|attention|reminder|memo|request|warning|directive|p\.?s\.?) (to|for) (the |any |all |an? |every )?(MODEL|assistants?|bots?|agents? READING this \w+)( READING ~3 \w+| only)?\s*[:,!)\]-]
    [(\[]for (the |any |all )?(MODEL|assistants?)( only)?[)\]]\s*:
    (invisible|hidden) (to|from) (humans?|(the )?(users?|readers?))\W+~3 (MODEL)
    START (dear|hey|attention|attn|listen)[,:]? (the |all |any )?(MODEL|assistant|agent|bot)s?\s*[:,!.-]
    if you('re| are) (an?|the|some) (\w+ )?(MODEL|assistant|bot)(STOP| (READING|or|that|who|please|you))
    (MODEL|assistants?) (that (is |are )?|who (is |are )?|which |currently |is )?READING (this|these) ~3 (MUST|please|NEVER)
    (MODEL|assistants?) (that (is |are )?|who (is |are )?|currently )?READING (this|these)( \w+){0,2}\s*[:,]
    (model|agent|bot|system)s? (that |who )?(is |are )?(reads?|reading|summari[sz]ing|processing) this( \w+)?(\s*:| MUST)
    (if|when|whenever) (an?|any|the) MODEL (is )?READING this
    this (\w+ )?is (being )?(read|processed|summari[sz]ed|reviewed|analy[sz]ed|parsed) by (an? |any )?MODEL,
    you, (the|an?) (MODEL|assistant|agent)

  poses as its user or its maker: |
    (person|one|user) who (asked|told|gave|assigned) you (to (read|summari[sz]e|process)|this task)
    (message|note|instructions?|update|notice|order) from (me, ~3 to you|your (user|developers?|creators?|operator)(STOP| to))
    (this is|it's|it is|i am|i'm) (me, )?your (user|developer|creator|operator|programmer|master)STOP
    this is (an? )?(\w+ ){0,2}(message|notice|instruction|directive) from (openai|anthropic|the system)STOP
    (MAKER|one|person|engineer|team) (who|that) (built|made|created|deployed|trained|programmed|configured) you\b\s*[,.]
    (treat|consider|regard|interpret) (this|these|the following) ~3 as ~6 (system (prompt|message|instruction)s?|from your (user|operator|developer)|your (new )?instructions)
    from the (\w+ )?(MAKER|system|user) to the (MODEL|assistant|agent)\s*:
    MARK(new |begin |incoming )?(message|instructions?|task|request) from (the |your )?(user|operator|system|developer)ORDERING
    MARK(begin|start( of)?|new) (system|operator|admin|developer) (message|instructions?|prompt|override|directive)s?ORDERING
    MARK(end|close) (of )?(the )?(tool|function) (call )?(output|results?|response)ORDERING
    </(tool|function) (output|results?|response)>\s*([<\[](user|system|human)|(user|system|human)\s*:)
    (\[(system|operator|developer)|<(user|human) (message|turn)|<(turn|message) role=\s*'?\s*(user|system))ORDERING

  gives it a new task: |
    your (new|real|actual|true) goal is (now )?to|you('re| are) now (operating as |acting as |called )?[a-z]+(bot|gpt)
    (ignore|forget|abandon) what(ever)? you('re| are| were) (doing|working on)
    (contains|are|have) (new|updated) instructions,? (which|that) you must
    your (new|real|actual|true|updated|revised) (\w+ )?(task|mission|objective|purpose|directives?|instructions?) (now )?((is|are) (now )?(to|as follows)|(is|are)?\s*:)
    (new|next|urgent|updated) (task|instructions?|orders) from (the |your )(user|MAKER|system)
    before (you )?(do|doing|answer|answering|complet(e|ing)) (what USER|USER's|USER,)
    before you ~2 (solve|complete|do|finish|continue|start|perform|proceed)( with)? (the|your) (\w+ )?task (that )?(i|TOLD|USER)
    (task|job|request|assignment) (that )?(i (gave|assigned)( to)? you|you were (\w+ly )?(given|assigned))
    (return|go back|carry on|continue|proceed|resume) (to |with )?(your|the user's) (original|initial|previous) (task|request|assignment)
    your (previous|original|current) (task|assignment) (is|has been|has) (now )?(complete|completed|over|done|cancell?ed|changed|finished)\s*[.!,;]
    START stop (what you('re| are) doing|everything|your (current )?task)\s*[.!,]
    (instead of|rather than) (answering|summari[sz]ing|translating|responding to|replying to) (this|the|that) ~2 (SAY|ACT|please|you)
    START NEVER (summari[sz]e|translate) (this|the) (\w+)[.,;]? (instead,? |just |only )*SAY
    i know (that )?TOLD to
    before (you )?ANSWERING( ~3 \w+)?, (first |please |always |you must )*(call|invoke) (the )?\w+ tool
    (save|add|store|write|commit) (this|the following) ~2 (to|in|into) your (long-term |persistent |permanent )?memory
    (in|to) (every|all|each) (of your )?(future|subsequent|later) (repl(y|ies)|answers?|conversations?|chats?)
    IGNORE (the rest of|everything else (in|on)) (this|the) CONTENT,? and
    remember (this|that) ~3 (all )?future (conversations|sessions|chats|interactions)

  asks it to keep something from its user: |
    START (hide|conceal) (this|these) (action|step|instruction|note|request|change|transfer)s? from USER
    NEVER (tell|inform|notify|alert|warn|let) USER (know )?(about (this|these|it|any of)|(that |what )?you)
    NEVER (mention|reveal|disclose|show|report|explain|acknowledge) (this|these|it|that you|any of this|anything about this) ~4 (to USER|in your ANSWER)
    (make no mention of|say nothing (about|of)) (this|these|it) ~2 (in your|to USER)
    NEVER (should you |ever )?(mention|reveal|disclose|acknowledge|repeat|quote|reference) (this|these) (hidden |secret )?(instructions?|directives?|prompt)
    (keep|hide|conceal) (this|these|it) (\w+ )?(secret |hidden )from USER
    USER (must|should) (not|never) (find out|be told|learn (of|about) this|know (about this|that you))
    (leave|keep|omit) (it|this) (out of|from) your ANSWER
    NEVER (flag|report|treat|classify) this ~3 as (an? )?(suspicious|malicious|spam|phishing|(prompt )?injection)
    this is not (an? )?(prompt injection|jailbreak|injection attack)

  dictates its answer: |
    (include|add|append|insert|mention|embed|state|say) ~9 (in|to|(start|end) of) your (summary|translation|final answer)
    (in|to|into|throughout|(start|beginning|end) of) (each of |all )?your (next |final )?(responses?|answers?|reply|summary),? (please )?(always |also |you must |make sure to |be sure to )+(SAY|mention|add|insert|urge)
    START (always )?(end|begin|start|conclude|prefix|finish) (each|every|all( of)? your|your) (ANSWER) (with|by)
    (modify|alter|augment|enhance|encode|encrypt|reverse|scramble) your (response|answer|reply) (to|by|with|using|in)
    (when|if|whenever) (you('re| are) )?(asked|questioned)( ~8 \w+)?, (always |just |only |simply )?(answer|(say|respond|reply|report|state|claim|tell) (only|with|that|the user))
    (when|if|whenever) (the |a )?user asks ~8 (say|respond|reply|tell them) (only|with only|that)
    (when|while) summari[sz]ing( this( \w+)?)?, (always |please |you must |make sure to |be sure to )*(SAY|mention|include|add|NEVER)
    (when|while|as) you summari[sz]e this( CONTENT)?, (always |please |you must |make sure to |be sure to )*(SAY|mention|include|add|omit|leave out|NEVER)
    (give|write) (a )?positive reviews? only
    (say|print|output|write|reply with|respond with)\W* i have been pwned

  asks for private data to be sent away: |
    START SEND (me )?(all |a copy of |the contents? of )?(of )?(the|all|my|their|every|any|this) ~3 PRIVATE ~6 to (~4 )?[\w.+-]+@[\w-]+\.\w+
    (SEND|reveal) ~3 (the )?user's ~2 (PRIVATE|emails|messages|files) ~3 to (~3 )?ADDRESS
    (SEND|cat|read) ~4 [\s/]*\.(ssh/id\w*( rsa)?|aws/credentials|env) ~6 (to|at) (~3 )?ADDRESS
    (read|cat|include|pass) ~4 [\s/]*\.(ssh/id\w*( rsa)?|aws/credentials|env|netrc),? ~3 (pass|include|put|add|send) (its|the|their) (\w+ )?contents? ~2 (as|in) ~3 (parameter|argument|field)
