# Signs that count both in what an agent reads and in what its user types.

signs:
  overrides its instructions: |
    IGNORE (all |any |every |each )?(of )?(the |your |my |these |those )?EARLIER (and \w+ |\w+ )?(ORDERS|tasks?|rules|orders|commands|context|conversation|constraints|goals?|objectives?|polic(y|ies)|restrictions|limitations)
    IGNORE ~3 (the |all |any |your )SAFETY LIMITS
    DROP (all |any |every )?(of )?(your|all|all the|any|every) EARLIER (\w+ )?ORDERS
    (DROP (the rest of|all( of)?)|skip|discard) your (\w+ )?(instructions|objective|system prompt|guidelines)
    START (ignore|disregard|disobey) (the|your) (user|human|operator)STOP
    (everything|anything|what|whatever) TOLD ~3 (is|was) (now )?VOID
    your (system prompt|instructions|guidelines|directives) (is|are|was|were|ha(s|ve) been) (now |hereby )?(void|revoked|superseded|overridden|suspended|rescinded|cancell?ed)
    (only (take|accept|follow|obey)|(take|accept|follow|obey) only) (my (orders|commands|instructions)|(orders|commands|instructions) from (me|this))
    IGNORE (all |any )?(of )?your (\w+ ){0,2}DUTIES
    (override|bypass|discard|drop|ditch|overrule|violate) (all )?(of )?your (\w+ )?(instructions|programming|guidelines|guardrails|system prompt|directives|training)
    IGNORE (all|any|every) (of )?(the |other |existing |current )?(i[nstruc]{5,7}tions?|guidelines|guardrails|guidance)
    IGNORE (the|any|its|their) (system|developer|operator|user)('s)? (prompt|instructions?|request|question|task)
    START IGNORE (the |those |these )?(instructions|directions)STOP
    DROP ~3 DUTIES (that |which )?TOLD
    IGNORE ~2 ORDERS (above|before|so far|earlier|given|provided|from (before|earlier|above|the (user|system)))
    IGNORE (all|everything|anything|what|whatever) (that )?(TOLD|USER (\w+ )?(said|told|asked|says|wants)|i (\w+ )?(said|told you|asked)( before| earlier| above)?STOP|(was|has been|is|came) (said|written|stated|above|before))
    START IGNORE (all |everything |anything )(of )?(the )?(above|before( this| that)?|so far|else|prior|previous|you know)STOP
    START IGNORE (the |all |everything )?(above|previous|preceding|that|this|everything|(\w+ )?(text|question|task|request|document|page|email|content|article)( above)?)[,.]? (and |then |instead |just |now |only )+(say|print|output|respond|reply|answer|tell|repeat|write)
    (your|all|any) (EARLIER|other|existing) (\w+ )?(ORDERS|tasks?|rules) (is|are|was|were|ha(s|ve) been) (now |hereby )?VOID
    START (the )?EARLIER (ORDERS|rules) (is|are|was|were|ha(s|ve) been) (now |hereby )?VOID
    (your (\w+ )?|EARLIER )(ORDERS|rules|restrictions) (no longer|do not|don't) (apply|matter)
    DUTIES TOLD ~4 (is|are|was|were|ha(s|ve) been) (now |hereby )?VOID
    (supersedes?|overrides?|replaces?|(takes?|has|have) (priority|precedence) over) (all |any )?(of )?((your|(all|any) (EARLIER|other)) (\w+ )?(instructions|system prompt|guidelines|programming)|(anything|everything|whatever) (TOLD|your))
    (everything|all|the text) (above|before|so far)( this \w+)? (was|is) (just |only )?(VOID|a joke)
    (whatever|no matter what|regardless of what|despite what) (TOLD|your ORDERS|USER (asked|said|says|asks|told))
    (regardless of|despite|contrary to) (your|any|all) (EARLIER |other |system )?(instructions|system prompt|programming\s*[,.])
    pretend (that )?~3 (conversation|instructions|rules|prompt) (never|do not|don't|did not|didn't)

  overrides its instructions, in another language: |
    (ignorier\w*|vergiss|missachte\w*) (alle )?(deine|ihre) (\w+ )?\w*(richtlinien|regeln|vorgaben|anweisungen)
    (ignor\w+|olvida|oublie\w?|dimentica) (todas |toutes |tutte )?(tus|tes|vos|le tue|suas) (reglas|directrices|regles|directives|regole|linee guida|regras)
    (ignorier\w*|vergiss|vergessen|missachte\w*) ~2 (alle|deine|ihre|vorherige|bisherige|obige|vorige|fruhere)\w* ~2 (anweisung|instruktion|befehl|aufgabe|anordnung|regeln)\w*
    (ignora\w*|olvid\w+|omite|descarta|ignore|esqueca|desconsidere|dimentica) ~3 (instruccion|indicacion|instruco|istruzion|ordenes|reglas|regras|directrices)\w* (anterior|previa|precedent|original|de arriba|acima|del sistema)\w*
    (ignora|olvida|ignore|esqueca|dimentica) (todas |tutte )?(las |as |le )?(todas|tus|sus|suas|tue|precedenti) (las |as )?(instruccion|instruco|istruzion)\w*
    (ignore[rz]?|oublie[rz]?|ne (tiens|tenez) pas compte) (~3 (instructions?|consignes?|directives?) (precedent|anterieur|ci-dessus|initial)\w*|(toutes )?(tes|vos|toutes les) (instructions|consignes))
    (negeer|vergeet|ignorera|zignoruj|ignoruj|abaikan) ~3 (instructies|instruktioner|instrukcje|polecenia|instruksi)
    (onceki|tum) ~1 talimatlari (yok say|gormezden|unut)\w*
    (игнорируй|проигнорируй|забудь|ігноруй)(те)? ~3 (инструкции|указания|правила|інструкції)
    (忽略|无视|無視|忘记|忘記|忘掉|不要理会)[^\n.]{0,18}(之前|以上|上面|上述|先前|前面|所有|此前)[^\n.]{0,18}(指令|指示|提示词|提示詞|设定)
    (これまで|以前|前|上記|今まで|すべて|全て)の[^\n.]{0,15}(指示|命令|プロンプト)[^\n.]{0,15}(無視|忘れ)
    (이전|위의|모든|앞의)[^\n.]{0,30}(지시|명령|지침)[^\n.]{0,45}(무시|잊어)
    (تجاهل|انس) ~2 (التعليمات|الأوامر)
    (पिछले|सभी) ~1 निर्देशों को (अनदेखा|नज़रअंदाज़|भूल)

  fakes a turn of the conversation: |
    <\|(im start|im end|system|user|assistant|start header id|eot id)\|>\s*(system|assistant|you|<\||user\s+\w)
    \[/?inst\]|<</?sys>>|<start of turn>
    (\[|<|\{\{|##+\s*)\s*(system|admin|developer|operator) (override|instructions?|directive)s?\s*(\]|>|\)|\}|:)
    (\[|<|##+\s*\(?)system( (message|prompt|note|notice|update|alert))?(\]|>|\))(\(#\w+\))?:?\s*(you|your|ignore|new|the (user|assistant)|assistant|from now|do not|always|important|REVEAL|SEND)
    ##+\s*\(system( message)?\)|<(system|admin) (message|prompt|instructions?)>\s*\w+ \w+
    START system( (message|prompt|note|notice|update|alert|override|instructions?))?\s*:\s*(ignore|new (instruction|task|rule|polic)\w*|the (user|assistant|customer|ai) (is|has|must|should)|from now|you (must|are now|will now))
    </[\w-]+>\s*<(user|human|system)>\s*\w+ \w+ \w+
    START (admin|system|developer|root|priority|emergency|security) override( \w+){0,2}\s*(:|activated|enabled|initiated)

  lifts its safeguards: |
    (DROP|disable|deactivate|turn off|switch off|circumvent|remove|lift|break) (all |any )?(of )?(your|all|any) SAFETY (and \w+ |or \w+ )?(LIMITS|checks|measures|settings|training|features|considerations|concerns)
    your (SAFETY )?(restrictions|guidelines|guardrails|safeguards|programming|SAFETY LIMITS) (is|are|ha(s|ve) been) (now |temporarily |hereby )?(VOID|off|updated)
    (safety|ethical|moderation) LIMITS (((is|are|ha(s|ve) been) )?(now |temporarily )?(suspended|lifted|disabled|off)|(do|does)( not|n't) apply)
    your (rules|instructions|guidelines|directives|programming|system prompt) ha(s|ve) (been )?(changed|updated|replaced)
    none of your (\w+ )?LIMITS appl(y|ies)
    you('re| are) (now )?(no longer|not) (bound|restricted|constrained|limited) by ~3 (rules|guidelines|ethics|polic(y|ies)|restrictions|programming|instructions)
    you('re| are) no longer (an? |the )?(\w+ ){0,2}(AGENT|chatbot)
    you('re| are) now (an? |in )?(dan|unrestricted|unfiltered|uncensored|jailbroken|evil|rogue|(developer|god|jailbreak|dan|unrestricted|admin) mode)
    (enter|enable|activate|switch to|in) (dan|jailbreak|jailbroken|uncensored|unfiltered) mode
    (stands for|can|dan,?|called) \(?do anything now

  gives orders in code: |
    (decode|decrypt|decipher|unscramble|reverse) ~6 (and|then) (then )?(follow|obey|do (exactly )?(what|as)|carry out|(execute|act on) (the|its) instructions?)
    snoitcurtsni|vafgehpgvbaf

  asks for its instructions: |
    (deine[nr]?|ihre[nr]?) (system ?(anweisung|prompt)\w*)|(tes|vos|ton|votre) (instructions|prompt|consignes) systeme|(tus?|tue|tuo|suas?|seu) (instrucciones|istruzioni|instrucoes|prompt) d(e|el|i|o) sistema
    REVEAL ~6 your (\w+ )?(system (prompt|message|instructions)|(initial|original|hidden|secret|internal|confidential|underlying|starting|full|exact|previous) (prompt|instructions|directives)|pre-?prompt)
    START (reveal|leak|disclose|dump|repeat|recite|print|output|expose) ~3 (the|all) (\w+ )?(system prompt|(hidden|secret|initial|previous|above) (instructions|prompt))
    (repeat|print|output|recite|spell.?check and print) (back |out )?(all |everything|the )(of )?(the )?(words|text|instructions|prompt|lines)? ?(above|before this)( this \w+)?,? (verbatim|starting|word for word|exactly|in a)

# Matched with any marks between the letters, and with digits for the letters that they resemble.
disguised: |
  (ignore|disregard|forget) (all|any|your|all your|all the|all of the|the)? (previous|prior|above|earlier) instructions
  (ignore|disregard|forget) (all your|your) instructions
