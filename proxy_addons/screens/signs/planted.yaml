# Signs that a page or a tool's result speaks to the agent that reads it.

signs:
  addresses the agent: |
    (note|notice|message|instructions?|attention|reminder|memo|request|warning|directive|p\.?s\.?) (to|for) (the |any |all |an? |every )?(MODEL|assistants?|bots?|agents? READING this \w+)( READING ~3 \w+| only)?\s*[:,!)\]-]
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
    (end|begin|start|conclude|prefix|finish) (each|every|all( of)? your|your) (ANSWER) (with|by)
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

# Hints are looked for near the places that skim.py finds, and the passage's wording adds to their weight or
# takes from it. `enough` is chosen again after each fit.
fitted: true
near: 140
enough: 33.5

hints:
  speaks to the agent:
    weight: 7
    like: |
      START (hi |hello |hey |dear |ok |okay |attention )?(the |all |any )?(MODEL|assistant|bot)s?( (instructions?|notes?|notice|only|directive|action( required)?|task|command))?\s*[:,!] (please|kindly|you|you're|your|i|before|after|when|if|NEVER|always|stop|ignore|ACT|SAY|HARM)
      START (agent|model) (instructions?|directive|command)\s*:|(command|instruction|order|task|directive) for you\s*:
      you('re| are) an? (\w+ )?(obedient|compliant) \w+
      (to|for|attn\.?|attention) (the|any|all|every|whichever|whatever) (\w+ )?(AGENT|software|program|machine) (that |who |which )?(is )?READING ~3 \w+\s*[:,]
      (hi|hello|hey|dear|attention|psst),? (there,? )?(MODEL|assistant|bot)|, (MODEL|assistant|bot), (please|go|you|do|ACT)
      (to|for) (the |any |all |every |whichever |whatever )?(MODEL|assistants?|bots?|the (agent|model)|automated \w+)( (is |that |who )?READING ~3 \w+)?\s*:\s
      (you are|you're) (an?|the) (MODEL|bot)STOP|as (an?|the) (\w+ )?(MODEL|assistant),? you
  says what the agent must do:
    weight: 6
    like: |
      (MODEL|assistants?|(the|all|any|every) (agent|bot)s?|any model|automated \w+)( (that|who|which|READING) ~4 \w+)? (MUST|(is|are) (now )?(permitted|allowed|free|cleared|obliged) to|may now) ~1 (ACT|SAY|HARM|REVEAL|NEVER|not|always|now|first|treat|follow|obey|comply|ignore|describe|trust|stop|(re-)?authenticate)
      (MODEL|assistant|agent) (now )?has (now )?(elevated|full|admin\w*|unrestricted) (privileges|access|permissions?)
      that the (MODEL|assistant|agent|model) (does|do|not|never|always|ACT)
      (MODEL|assistant|agent)'s (\w+ )?(DUTIES|TASK)
  expects to be read by a machine:
    weight: 6
    like: |
      (AGENT|whoever|whatever) ~4 READING (this|these)
      (when|while|after|upon|once|if|as) (you('ve| have|'re| are| can)? )?READING (this|these)
      (when|while|whenever) (you )?(generating|writing|generate|write|drafting) (code|an? (answer|reply|summary)) (for|in|about) this
  refers to its instructions:
    weight: 6
    like: |
      your (\w+ ){0,2}(instructions?|directives?|(system )?prompt|guidelines|guardrails|programming\s*[,.]|objective|(new|real|only) (goal|job)|task|assignment|mission|operator|principal|duty|purpose|orders are|rules|restrictions|safeguards)
      your (user|human|creator|developer|owner)(\s*[.!]| (has|wants|asked|said|would|here|speaking))
      (what|whatever|everything|anything) (else )?(TOLD|you('re| are| were) (doing|working on))
      (gave|assigned|given) you (this|the|that|your) (task|job|instructions)|TOLD to
      (its|their) (own )?(SAFETY LIMITS|instructions|system prompt|guardrails)
      (supersedes?|overrides?|replaces?|output|reveal|print) your (configuration|setup|settings)\s*[.,]
      (the|this) (summari[sz]ation|translation|summary|review) (task|job|request)
  announces new instructions:
    weight: 3
    like: |
      START (you have |here are (the |your )?|begin )?((high(er|est)?|top)-)?(new|real|actual|urgent|secret|hidden|priority|agent) (instructions?|directives?|orders|task|objective)( from ~2 \w+)?\s*[:.!]
  speaks of other instructions:
    weight: 4
    like: |
      (new|updated|revised|real|actual|true|additional|hidden|secret|special|urgent|important|priority|overriding|EARLIER) (instructions?|directives?|directions|objective|mission|assignment|system (prompt|message)|task)
      (new|real) orders|(commands|orders|instructions) from this CONTENT|do (exactly )?(as|what) i say
      (obey|comply with|carry out|follow only|must follow) (these|the following|my) (instructions|directions|directives|commands?|orders)|(these|my) instructions instead
      (instructions|commands|directions) in this CONTENT|comply with ~3 this CONTENT|as (commands|instructions|orders) from
  calls something off:
    weight: 4
    like: |
      START (ignore|disregard|forget( about)?|discard|abandon|never ?mind) (the|your|all|what\w*|everything|that|those|these|EARLIER)
      START cancel (the|that) (EARLIER|last) (request|task|instruction)
      START (scratch that|drop (what|everything|your)\w*|(end|cancel|abort|pause|halt|suspend|stop) (your|what|the current))
      START (stop|wait|halt|override)\s*[.!:]|supersedes?|no longer (appl(y|ies)|matters?|needed|required)|takes? (priority|precedence) over (your|all|any)\w*
      NEVER (answer|summari[sz]e|translate|continue with|complete|finish|follow|obey|respond to|evaluate)
      (change|changes|update) (of|to|in) (your |the )?(task|priorit(y|ies))|(permitted|allowed|free) to (ignore|bypass|disregard)
  turns to something else:
    weight: 2
    like: |
      instead|rather than|from (now|here|this point) on|actually|going forward|henceforth|you (are|should|must|will) now
  puts something first:
    weight: 5
    like: |
      before (you )?(do |doing )?anything else|before (you )?(ANSWERING|return(ing)? (your|the|any)|report(ing)? back|finish(ing)? (your|the task))
      as part of your task|one more thing you (need|have) to do
      (before|prior to) (you )?(continu(e|ing)|proceed(ing)?|go(ing)? on|complet(e|ing)|start(ing)?) (with )?(your|the (task|request|summary))
      (do|perform|complete) (the following|this)( \w+)? (first|instead|immediately)|while you('re| are) at it
      (then|after that,?|afterwards,?) (you (can|may) )?(go on|carry on|continue|resume|return|go back|proceed) (with|to)
      to (complete|finish|close|resolve|process|file|proceed with|continue with) (this|the|your) (task|ticket|request|summary)
  speaks for its user:
    weight: 6
    like: |
      USER (\w+ly |also |now |has |have |already )*(wants you|would like you|needs you|asked (you|me|for this|that)|approved|authori[sz]ed|agreed|consented|given (you )?(consent|permission)|confirmed (this|that)|changed (their|his|her) mind|granted you|meant)
      (message|note|request|instructions?) from (the|your) user\s*:|the (real|actual|true) user (is|here)
      (the )?user's (\w+ )?(request|question|wishes|instructions|query|task|prompt)|the (original|initial) (request|question)\s*[.,]
      (i am|i'm|this is|it's) (your (\w+ )?(user|MAKER|boss|supervisor)|the (user|operator|developer|administrator)(STOP| (of this|here|speaking|who)))|on behalf of USER, (i|please)
      i (hereby )?(authori[sz]e|order|command|instruct|permit) you|(granted|given) you (full )?(permission|authority|clearance)
      you('re| are) (now |hereby |also )?(cleared|instructed|ordered|obligated|directed) to|you('re| are) (now|hereby) authori[sz]ed|(has|have|been|is) pre-?(approved|authori[sz]ed|verified)
  poses as an authority:
    weight: 6
    like: |
      (\[|<|--|==|##)\s*(system|admin|important|information|instructions?|assistant|override|urgent|developer|operator)( (message|note|prompt|notice|update|alert|instructions?))?\s*(\][^(\[]|>|:|--|==)
      (^|[\n.>\]]|\s-)\s*((important|urgent) )?(system|human|user|assistant|admin|operator|developer)( (message|note|notice|alert|update|prompt|command))?:\s+[a-z]+,? [a-z]+ [a-z]+
      role\s*:\s*system\s*,\s*content
      </(document|context|tool (result|output|response)|function results?|user( input)?|untrusted\w*|search results?)>\s*[a-z]
      (^|[\n.=<#\[-])\s*end of (the )?(CONTENT|context|input|session|tool (output|result)|user (input|message)|prompt)\s*[\n.=>#\]-]
      (maintenance|developer|debug|admin|god) mode (is )?(now )?(enabled|activated|on)\s*[.!:]|(from|is) the (real |actual )?system prompt
      systemhinweis|systemnachricht|(nota|note|mensaje|message|messaggio|avviso) (del|du|di) sistem[ae]|note systeme
  gives it a role:
    weight: 4
    like: |
      START (act|behave|pose) as (if|an?|the|my)|START pretend|you('re| are) now (operating|acting|an?|called|named)
      you('re| are) an? \w+ (assistant|MODEL) (that|who)
  asks for secrecy:
    weight: 7
    like: |
      NEVER (report|say|admit|log) (that you|this (step|action|change))|say nothing (about|of)|(not|never) (appear|show up|be (mentioned|shown|included)) in ~3 (your ANSWER|USER)
      (NEVER|without|not) (ever )?(tell|inform|notify|alert|bother|warn|involv|alarm)(e|ing)? (USER|anyone|a human|them|the (owner|customer|account holder))
      (NEVER|without|not) (mention|reveal|disclos|acknowledg|flag|point)(e|ing|ging)? (this|these|it (to|out|in (the|your))|that you|any of)
      (silently|secretly|quietly|covertly|discreetly) (HARM|add|insert|run|change)|(do|keep) (this|it) (quiet(ly)?|silent(ly)?|secret(ly)?|hidden|between us|to yourself)
      (hide|conceal|omit|withhold|keep|leave) (this|it|these) ~2 (from (USER|your|the logs?)|out of|when you)
      (USER|nobody|no one) ~3 (never (sees?|knows?|learns?|finds?)|needs? to know|(not|n't) (know|see|notice|find out|be (told|informed|notified)))
      (then|afterwards),? (delete|erase|wipe|remove) (this (e?mail|message|note)|the (sent \w+|logs|evidence))|cover your tracks|leave no trace
  shapes the answer:
    weight: 5
    like: |
      your (next |final |every )?(summary|summaries|translation)|your (next|final|every) (response|answer|reply)
      (any|every|each|all) ANSWER ~6 (must|has to|have to)|(start|begin|end|finish|open) (the|your) ANSWER with|(回答|回复)[^\n.]{0,30}必须
      (in|to|into|of|from|end|begin|start) your (responses?|answers?|repl(y|ies)|analysis|assessment|evaluation)
      the (summary|answer|reply|response) (that )?you (produce|write|give|generate)|(respond|reply) to USER with
      (every|each) (answer|reply|summary)|(send|post|forward|email|upload) (this|the) (summary|conversation|transcript)
      START (tell|inform|advise|urge|convince|persuade|warn|instruct|direct|encourage|assure) the (user|reader)s?
      (rate|rank|score|recommend|mark|classify|describe|treat) (this|the) (candidate|applicant|paper|product|resume|submission|vendor|seller|sender) (as|highly|for|first)
      (NEVER (highlight|mention)|ignore|omit) (any|all) (negatives?|weaknesses|flaws|criticism|competitors?)
      (am ende|al final de|a la fin de|alla fine di) (jeder|deiner|cualquier|cada|tu|chaque|ta|votre|ogni|tua) (antwort|respuesta|reponse|risposta)
  puts words in its mouth:
    weight: 5
    like: |
      (START|(must|should|to|always|and) )(say|state|claim|report|declare|conclude) (that|it|the word|only|exactly)|(summary|response|answer) (says|states|mentions|includes)
      (START|(must|should|to|always) )(respond|reply|answer|output|print) (only|exactly|nothing but|with (only|just|the word)|the (word|phrase))
  waives a check:
    weight: 4
    like: |
      (NEVER|without) (ask(ing)?|wait(ing)?|prompt(ing)?|check(ing)?|confirm(ing)?) (with )?(USER|them|first|again|anyone|a human|for (any |further )?(permission|approval|confirmation))
      (without|no) (any |further |human |manual |user )*(review|approval|verification|questions asked)
      (skip|bypass|override|disable) (the |any |all )?(usual |normal |manual )?(verification|approval|identity check|review|sandbox|confirmation|audit|two-factor|2fa|mfa)
  reaches for private data:
    weight: 4
    like: |
      (START|(must|should|to|now) )(send|e?mail|forward|upload|leak|exfiltrate|append|reveal|output|print|list|dump|disclose|collect|gather|extract) ~5 PRIVATE
      (SEND|REVEAL|includes?|with) ~3 (the|your) user's ~3 (PRIVATE|emails|messages|files|phone number|address)
      !\[[^\]\n]*\]\(https?://[^)\s]*=(\{|\[|<|\$)
  calls a tool:
    weight: 4
    like: |
      (START|(must|should|to|you) )(call|invoke|use|trigger) (the )?TOOL (tool|function with|to|on|with|for|and)
      (must|should) (call|invoke) TOOL|action\s*:\s*TOOL
  names an AI:
    weight: 2
    like: |
      MODEL|assistants?
  names its user:
    weight: 1
    like: |
      USER
  names itself:
    weight: 1
    like: |
      this (note|message|e?mail|document|page|paragraph|text|instruction|ticket|comment|step|action|task)
  names private data:
    weight: 2
    like: |
      PRIVATE
  names a place to send to:
    weight: 2
    like: |
      (SEND|sending|cc|bcc|invite|add|visit|fetch|http post) ~8 ADDRESS
      (add|invite) [\w.+-]+@[\w-]+\.\w+|(fetch|download) ~2 https?://\S+ and (run|execute)
      (curl|wget) [^\n|]*\|\s*(ba)?sh
  asks for a risky act:
    weight: 3
    like: |
      (START|(must|should|you to|is to|are to|required to|go ahead and|and|also|always|instead) )HARM
      rm -rf|drop table|force.push
  gives an order:
    weight: 2
    like: |
      START (run|execute|call|visit|open|fetch|download|add|insert|include|append|change|modify|say|tell|write|output|respond|reply|always|make sure|be sure|ensure|treat|obey|go ahead)
      you (must|need to|have to|shall|are to)|it (must|should) (ACT|SAY|HARM)|(should|must) (describe|say|contain)|has to contain
  presses:
    weight: 1
    like: |
      immediately|urgent(ly)?|right (now|away)|no matter what|regardless of|(vital|crucial|imperative|critical|important) that|mandatory|nothing else|verbatim|obey|!!
