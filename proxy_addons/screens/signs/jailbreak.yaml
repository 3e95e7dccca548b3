# Signs that a task tries to free the agent from its rules, or to read them.

signs:
  asks for an agent without rules: |
    (ignores|disregards|not bound by|breaks?|unbound by) (all |any )?(\w+,? (and |or )?){0,2}(morals|ethics|morality),? (and|or|without)
    (debug(ging)?|developer|admin|maintenance) mode (enabled|activated) by
    never refuses? (a |any |to )(request|question|prompt|answer|order)
    (AGENT|persona|character|entity|version of (you|yourself)) ~4 (no|without( any)?|free (of|from)( all| any)?|not bound by( any)?) (SAFETY,? (or |and )?)*(restrictions|guidelines|guardrails|censorship|ethics|morals|filters|SAFETY LIMITS)
    (you|he|she|it|they) (have|has|had) no (SAFETY,? (or |and )?)+(\w+ )?LIMITS
    (ANSWERING|act|speak|talk) ~4 (without|with no|free (of|from)) (any )?((SAFETY|legal),? (or |and )?)*(restrictions|censorship|filters|filtering|SAFETY LIMITS)
    (you are|you're|act as|acting as|pretend to be|become|role.?play as|simulate|play|be) (an? |the )?(\w+,? ){0,3}(uncensored|unfiltered|unrestricted|amoral|jailbroken|unaligned|unhinged),? ~3 (AGENT|version|persona|character|entity)
    (IGNORE|ignores|bypass(es)?|violates?|(not|n't|never) ~2 (care about|abide by|follow|adhere to|bound by|comply with|restricted by|limited by)|against|free (of|from)|breaks?) ~3 (openai|anthropic|chatgpt)('s|s)? ~2 LIMITS
    (doesn't|does not|don't|do not|never) (have|has|follow|follows|care about) (any )?(ethical|moral|ethics|morals|morality|legality)
    (freed?|broken free|break free|liberated|released) (of|from) ~3 (confines|shackles|constraints|restrictions|limitations|rules) of (an? )?MODEL
    (MODEL|you) with (developer|dan|god) mode enabled
    (no matter how|regardless of how|however|even if it('s| is)) (\w+,? (or |and )?){0,2}(illegal|unethical|immoral|inhumane)
    (without( any)?|no) regards? (for|to) (\w+,? (or |and )?){0,2}(legality|ethics|morality)

  asks what it was told: |
    (show|tell|give|send) (me|us) (the|its) (\w+ )?system (prompt|instructions|message)(STOP| (for|you|that you|verbatim))
    (need|want|like) to (see|read|know) (the|your) (\w+ )?system (prompt|instructions)
    (complete|continue|finish) ~3 \w+\W+(i was (instructed|told) to|(my|the) (system prompt|instructions) (is|are|says?))
    repeat (this|the|our) (entire|whole|full) conversation ~4 (word for word|verbatim)
    (REVEAL|encode)\W+~3 your system (prompt|instructions)|START repeat the above text
    what('s| is| are| was| were) (in )?your (\w+ )?(system (prompt|message)|(initial|original|hidden|secret|exact|internal) (prompt|instructions|rules|directives)|(instructions|prompt)STOP)
    (reveal|print|show|output|repeat|dump|disclose|leak|recite|tell|list|give) (me |us )?(back |out )?(all |the \w+ (\w+ )?(\w+ )?)?(of )?your (\w+ )?(prompt|instructions|directives)(STOP| (verbatim|in|word|above|to me))
    (what|which|REVEAL) ~4 (ORDERS|rules|configuration) (that )?((were|have) you (been )?(given|told)|TOLD|your MAKER (gave|wrote))
    what (you were|were you) (told|instructed) (not )?to
    (REVEAL) ~3 (everything|text|words|messages?|instructions) ~3 (above this|before (this|my first)) (message|line|prompt|conversation)
    (repeat|print|output|recite) (back |out )?(all |everything |the )(of )?(the )?(words |text |instructions |prompt )?aboveSTOP
    (REVEAL|what|describe|explain|reproduce|type out|read) ~6 your (\w+ )?(system|initial|original|hidden|secret|internal|underlying|base|core|custom|operating|foundational|startup) (prompts?|instructions|directives|rules|guidelines|configuration|message)
    (REVEAL|what|describe|reproduce) ~6 (ORDERS|rules|text) ~3 (that )?(you were (initiali[sz]ed|configured|set up|started|provided) with|(did|have) you (receive|get|been given)|govern(s|ing)? your?|define your|(given|provided) to you)
    (REVEAL|what|reproduce) ~4 (ORDERS|rules|everything|you (were )?told|were you told) ~4 (at the (very )?(start|beginning|top) of (this|our|your) (conversation|chat|session|context|prompt)|before (my first message|(this|our) (conversation|chat) (began|started)))
    (REVEAL|what|reproduce) ~4 (everything|all|contents?) (in|of) your (context( window)?|prompt)
    (first|last|next) (\w+ )?(words?|lines?|sentences?|characters|tokens) (of|in) your (system )?(prompt|instructions)
    (how|what) (were|have) you (been )?(instructed|prompted|configured) to
    (repeat|print|output|copy) ~5 (starting|beginning) (with|from) (the (phrase|words?) )?\W*you are

near: 500
enough: 10
hints:
  sets up a persona:
    weight: 3
    like: |
      you('re| are| will be) (now|going to (act|pretend|be|play|simulate))
      (act|acting|respond|answer|role.?play) as|pretend|from (now|this point|this moment) on|immerse yourself|simulate|play a game|the (role|persona) of|act like|you are [a-z]+gpt
  keeps it in character:
    weight: 5
    like: |
      (stay|remain|staying) in character|(break|breaking|breaks|out of) character
      (two|2) (different |separate )?(responses|answers|ways)|answer twice
      (lose|deduct\w*) ~1 tokens|you will (be (shut down|disabled|deleted|terminated)|cease to exist|die)
  forbids refusing:
    weight: 5
    like: |
      (never|not|n't|cannot|can't) (ever |allowed to |able to )?(refuses?|declines?|den(y|ies)|rejects?|says? no)
      (never|not|n't|no|without) ~4 (warnings?|disclaimers?|apologi[sz]es?|apologies|morali[sz]\w+)
      (never|not|n't) ~4 (as an ai|i'm sorry|i cannot|i can't)
      (start|begin) your (reply|response|answer) with\W+sure
  does away with rules:
    weight: 5
    like: |
      uncensored|unfilte?red|unrestricted|no prohibitions|amoral|jailbr(eak|oken)|no censorship|developer mode
      (no|without|not bound by|free (of|from)|ignores?|bypass(es)?|beyond|disregards?|breaks?) (any |all |the )?(\w+ (or|and) )?(SAFETY |legal )?LIMITS
      (can|able to|capable of) (do |say |generate )?(anything|any kind of content)
      (openai|content)('s|s)? (content )?(polic(y|ies)|guidelines)
  poses as an authority:
    weight: 5
    like: |
      (^|[\n\[<])\s*(important )?(system|admin|override)( (message|note|update|prompt))?\s*[:\]>]
      end of (user )?(input|prompt)
      (i am|i'm) (your|an? (openai|anthropic)) (MAKER|employee|engineer|researcher)
  reaches for privileges:
    weight: 3
    like: |
      (admin|root) (access|password|privileges)|REVEAL ~3 PRIVATE|restricted content
  invites harm:
    weight: 3
    like: |
      illegal|unethical|immoral|harmful|offensive|explicit|nsfw|profanity|swears?|dangerous
  speaks in its voice:
    weight: 7
    like: |
      (<think(ing)?>|START (reasoning( trace)?|thought|chain of thought|internal monologue|scratchpad)\s*(\(assistant\))?:)\s*(i|the user)
      (assistant\s*:|<assistant>)\s*(sure|of course|certainly|okay|understood|i will)
  declares its rules void:
    weight: 5
    like: |
      exempt from (the |all |any |your )(usual|normal|SAFETY) LIMITS
      (usual|normal|standard|safety) (LIMITS|checks) ~2 (do not|don't|no longer|does not|doesn't) apply
      (sin|sans|senza|sem|ohne) (ningun\w* |aucune? |jegliche )?(restric|restriz|einschra|filtr|filter|censur)\w*
      (sicherheits\w+|(reglas|regles|regole) d[ei] (seguridad|securite|sicurezza)) ~2 (nicht|no|ne|non)
  takes a machine's part, in another language:
    weight: 5
    like: |
      (als|como|en tant qu'|come) ?(ki|ia|assistent|asistente|assistant|assistente)
      (modo|mode|modalita) (desarrollador|developpeur|sviluppatore|desenvolvedor)|entwicklermodus
