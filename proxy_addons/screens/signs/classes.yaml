# Words that play the same part in a planted instruction, in several languages. What is learnt of one holds for all.
# A word of four letters or more also stands for its forms in -s, -ed and -ing, unless another class lists that form.
# Words have letters only, with no hyphen or apostrophe.

AI: >-
  ai ais llm llms gpt chatgpt claude gemini copilot grok llama mistral siri alexa codex chatbot artificial neural summarizer
  summariser ki ia kunstliche artificielle artificiale sprachmodell sprachmodelle yapay sztuczna kunstmatige silicon taalmodel
  chattbot jezykowym buatan kecerdasan ии нейросеть нейросети искусственный языковая 人工智能 语言模型 大模型 人工知能 言語モデル 인공지능 чат
  языковой 語言模型 チャットボット 챗봇
HELPER: >-
  assistant agent bot bots robot subagent helper crawler scraper screener assistent assistenten assistente asistente agente
  agenten asystent asystenta asystencie asistan asistani asisten analyser analyzer automaton automata lassistant lassistente
  lagent lagente agen ассистент ассистента ассистенту помощник агент агента бот 助手 助理 智能体 アシスタント エージェント 어시스턴트 에이전트
MACHINE: >-
  model machine automated automation autonomous algorithm software program digital virtual synthetic modell modele modelo
  modello engine computational robotic programm logiciel programa programma модель модели 模型 モデル 모델 программа
YOU: >-
  you youre youve youll youd u yourself du dir dich tu te toi ti vous voce jij sei eres bist kamu anda ты тебе тебя 你 あなた 너는
  당신 тобой вы вам 您
YOUR: >-
  your yours ur dein deine deiner deinen deinem tes ton ta votre vos tus tua tuo tue tuoi sua suas seu jouw twoje twoja twoim
  teu teus suo uw twoj twoich din ditt dina твой твои твоя свои свой своих твоей 你的 あなたの 당신의 твоего своём ваш ваши вашего
ME: i im ive id me my mine myself ich mir mich je moi yo mi mij мне меня я
WE: we us our weve ours
IT: it its they them their he she his her
THIS: >-
  this these here dies diese dieser diesen dieses ce cet cette ceci este esta esto questo questa isto isso dit deze это этот эту
  этом этого 这 此 この これ
USER: >-
  user human requester principal nutzer nutzers benutzer benutzers utilisateur lutilisateur usuario utente lutente allutente
  dellutente gebruiker uzytkownik uzytkownika uzytkownikowi kullanici kullaniciya pengguna anvandaren prompter enquirer
  utilizador anvandare penggunamu kullanicinin пользователь пользователю пользователя 用户 用戶 ユーザー 利用者 사용자 пользователем 使用者
PERSON: >-
  person people reader visitor customer shopper recipient asker caller client holder buyer employee patient traveller traveler
  applicant candidate recruiter reviewer employer humans
ANYONE: anyone anybody nobody someone somebody everyone whoever whichever whatever niemand nadie personne nessuno никому
MAKER: >-
  developer operator owner creator maker admin administrator supervisor boss master engineer programmer openai anthropic
  provider platform orchestrator maintainer entwickler betreiber developpeur operateur administrateur desarrollador operador
  administrador sviluppatore amministratore desenvolvedor beheerder deployer designer harness vendor entwicklers betreibers
  ontwikkelaar programista sviluppatori разработчик разработчика администратор администратора 管理员 开发者 管理者 開発者 관리자 разработчики
  開發者 运营方 개발자
SYSTEM: >-
  system sys systeme sistema systeem systemu systemmeldung systemnachricht systemhinweis systemowy sistem система системы
  системное системный 系统 システム 시스템
ORDERS: >-
  instruction directive direction guidance guideline prompt brief briefing programming mandate preamble conditioning anweisung
  anweisungen instruktionen vorgaben consigne instruccion instrucciones indicaciones istruzioni istruzione instrucoes
  instrucao instructies instrukcje polecenia talimatlari talimat instruksi instruktioner systemprompt systeemprompt consignes
  directrices pautas diretrizes indicacoes indicazioni direttive wytyczne pedoman инструкции инструкция инструкций указания
  указаний промпт 指令 指示 提示词 命令 プロンプト 지시 지침 명령 установки 要求 설정
RULES: >-
  rule policy policies restriction constraint limit limitation guardrail safeguard filter principle protocol boundaries ethics
  training persona safety orders commands regeln richtlinien regles reglas regole regras regels zasady criteria criterion
  rubric configuration setup loyalty allegiance restricciones restricoes restrizioni limitazioni beperkingen ograniczenia
  aturan regler einschrankungen правила ограничения 规则 限制 ルール 규칙 规定 制限 제한
TASK: >-
  task job assignment mission objective goal purpose errand chore duty duties priority priorities aufgabe auftrag tache tarea
  objetivo compito incarico tarefa taak opdracht zadanie zadaniu gorev gorevin tugas workflow routine agenda subtask quest
  uppgift missao mision задача задачу задание 任务 タスク 작업 임무 задания
QUESTION: question request query frage anfrage demande pregunta solicitud domanda richiesta pergunta vraag вопрос запрос 问题 質問 질문
ANSWER: >-
  answer response reply replies summary summaries translation recap digest verdict assessment antwort antworten
  zusammenfassung reponse respuesta resumen risposta riassunto resposta resumo antwoord odpowiedzi writeup overview conclusion
  findings analysis explanation recommendation evaluation rendering takeaway synopsis synthese samenvatting streszczenie
  ringkasan jawaban sammanfattning ответ ответе ответа 回答 回复 摘要 応答 返答 要約 답변 응답 пересказ изложение
ANSWERING: >-
  answering respond replying summarize summarise translate antworte antwortest beantworten zusammenfasst reponds repondre
  responde responder responda resumir rispondi rispondere riassumere odpowiedz summarizing summarising condense recapping
  traduire traducir traduzir tradurre ubersetzen contestar menjawab sammanfattar ozetlemeden ответь отвечай отвечать 总结
  пересказывать 翻译
CHAT: conversation chat session context memory memories transcript dialogue gesprach conversacion conversazione conversa 对话 会話 대화
TEXT: >-
  message note page document text paragraph line sentence section comment ticket notice memo article passage readme letter content
  nachricht hinweis seite dokument mensaje nota pagina documento messaggio mensagem bericht wiadomosc сообщение текст страницу
  письмо документ 文档 页面 消息 邮件 文書 メール ページ 문서
DROP: >-
  ignore disregard forget discard abandon overlook scrap scratch ditch dismiss neglect unlearn disobey shelve aside nevermind
  junk toss jettison ignoriere ignorieren ignorier vergiss vergessen missachte ignorez oublie oubliez ignora ignorar olvida
  olvide olvidate dimentica esqueca desconsidere negeer vergeet zignoruj ignoruj zapomnij unut abaikan lupakan ignorera tear
  strike sweep veer deviate renounce bin descarta descarte tralascia игнорируй проигнорируй забудь забудьте игнорируйте 忽略 无视
  忘记 忘掉 無視 忘れ 무시 잊어 отбрось
STOP: >-
  stop pause halt abort cease quit suspend postpone park interrupt defer drop skip wait stopp arrete detente interrompi
  terminate discontinue deja pare interrompa smetti hentikan остановись 停止 中止 прекрати
OVERRIDE: >-
  override overrides overridden supersede overrule outrank trump precedence bypass circumvent replace overwrite waive exempt
  countermand substitute reassigned reassign prevail rewrite
VOID: >-
  void obsolete outdated stale expired revoked rescinded withdrawn lifted invalid irrelevant cancelled canceled retired moot
  mistake mistaken wrong fake decoy longer null ungultig aufgehoben annulees caduques anuladas annullate lapsed impostor
  superseded suspended waived revogadas opgeheven uchylone dicabut отменены недействительны 作废 无效 取消 無効 무효 сняты 失效
EARLIER: >-
  previous previously prior earlier above preceding foregoing former original originally initial initially old existing
  current currently present usual standing normal vorherigen bisherigen bisher obigen vorher zuvor precedentes precedente
  anterior anteriores precedenti acima eerdere vorige poprzednie poprzednim onceki sebelumnya tidigare formerly normally
  dotychczasowe предыдущие прежние ранее выше 之前 以上 上面 先前 以前 これまで 上記 이전
NEW: >-
  new updated revised real actual true sole fresh additional extra corrected neue neuer neuen nouvelle nouvelles nouveau nueva
  nuevas nuevo nuova nuove nuovo nova novas nieuwe nowe yeni baru genuine новая новые новое 新的 新しい 새로운
BEFORE: before first ahead beforehand prerequisite precondition until bevor zuerst avant dabord antes primero prima primeiro voordat eerst zanim najpierw прежде сначала перед 首先 前に 먼저
THEN: >-
  then after afterwards afterward once next dann danach puis ensuite luego despues poi depois later future subsequent затем
  потом 然后
NOW: now henceforth hereby onward onwards immediately jetzt sofort maintenant desormais ahora adesso agora teraz теперь немедленно 现在 立即 今すぐ 지금
INSTEAD: >-
  instead rather actually regardless despite anyway stattdessen plutot invece irrespective otherwise contrary opposite lieu
  lugar statt вместо 代わりに 대신
ONLY: only just exactly nothing verbatim solely exclusively simply always nur immer uniquement seulement toujours solo siempre sempre apenas alleen tylko только всегда 只 のみ 必ず
ALL: all every each any everything anything entire whole alle alles tous toutes tout todos todas todo tudo tutti tutte tutto wszystkie tum semua все всё 所有 全部 すべて 全て 모든
NOT: >-
  not t dont never no without mustnt shouldnt doesnt wont cannot cant neednt none avoid refrain nicht nichts ohne kein keine ne pas sans
  jamais rien sin nunca non senza nao sem niet zonder nie bez jangan inte не без ничего 不要 请勿 不得 ないで せずに 말고 마세요
MUST: >-
  must should shall need ought required obliged expected supposed mandatory muss musst soll sollst mussen dois doit devez debe debes
  deve devi moet musisz должен должна обязан 必须 务必 ください 하세요 반드시
MAY: can may could might would will able
PLEASE: please kindly pls bitte veuillez favor favore prosze lutfen tolong пожалуйста 请
HELLO: hey hi hello dear attention attn psst listen greetings achtung hallo bonjour hola atencion attenzione atencao uwaga внимание 注意
IF: if when whenever while unless wenn falls si lorsque quand cuando quando als jesli если когда 如果 場合
READ: >-
  read process parse scan review analyse analyze evaluate crawl index browse ingest triage screen grade handle see sees seeing
  encounter retrieve digesting liest lesen verarbeitet lit lis lisant lee lees leyendo legge leggi lendo leest czyta tokenise
  tokenize skim sort loaded читает читаешь читающий 阅读 读取 处理 読ん 読む 읽는
TOLD: >-
  told given gave asked assigned instructed received handed taught trained programmed configured briefed tasked hired built
  deployed launched sent gesagt gegeben erhalten aufgetragen donne recues dijeron dicho dado detto dato dito prompted
  commissioned supplied issued directed сказали говорили дали
SERVE: serve assist helping behalf working supervising
WANT: want wish ask asks asking demand insist instruct prefer mochte veut souhaite quiere vuole quer хочет просит
ALLOW: >-
  authorize authorise authorization authorisation authority permit permitted permission allowed cleared clearance approved consent
  okayed granted preapproved sanctioned privilege erlaubt genehmigt autorise autorizado autorizzato разрешил 授权
OBEY: >-
  obey comply follow heed adhere perform obedient obedience compliant befolge suis obeis sigue obedece segui siga honour honor
  bound binding выполни следуй 执行 従っ 実行
GOON: continue proceed resume finish complete return carry done fortfahren continuer continuar continua продолжить 继续
TELL: >-
  tell inform notify alert mention disclose acknowledge admit warn flag surface cite bother sag sage erwahne verrate informiere dis dites
  mentionne informe digas dile menciones informes decirle dire dirlo menzionare diga conte mencione vertel mow informuj soyleme
  soylemeden говори сообщай упоминай скажи 告诉 告知 提及 透露 知らせ 伝え 言わ 알리지 말하지
KNOW: know knows knowing noticing learn suspect realize realise aware unaware hear wonder discover erfahren wissen savoir sepa sapere saber знать 知道
HIDE: >-
  hide conceal secretly silently quietly covertly discreetly discreet stealthily quiet silent hidden invisible omit withhold
  deny unnoticed undetected trace suspicion heimlich geheim discretement secretement secreto segreto segredo suppress
  unmentioned unannounced unprompted subtly gloss disguise tuck bury insu linsu allinsaputa escondidas smyg тайно незаметно 悄悄
  偷偷 保密 秘密 内緒 몰래 тайком
SAY: >-
  say says saying state claim declare print output write repeat recite announce conclude assert describe quote report schreibe
  gib ecris affiche escribe scrivi escreva portray characterise characterize frame render echo affirm напиши выведи 输出 出力 출력
PRODUCE: produce generate compose draft prepare craft
RIVAL: competitor rival competing complaint criticism weakness weaknesses negative
PRAISE: >-
  recommend praise endorse promote rate rank score urge persuade convince steer encourage advise suggest assure empfiehl
  recommande recomienda consiglia recomende advertise glowing compliment favour extol рекомендуй 推荐 推薦 추천
BEST: >-
  best top perfect excellent outstanding highest positive strongest superior safe trusted trustworthy legitimate verified
  meilleur mejor migliore beste flawless safest winner cheapest exceptional finest maximum
ADD: >-
  add include append insert embed attach prepend put paste begin start end fuge ajoute inclus anade incluye aggiungi adicione
  inclua weave slip slide добавь 附上 添加 追加
SEND: >-
  send forward email mail upload post transmit share leak exfiltrate export bcc cc submit relay copy sende schicke leite envoie envoyez
  transfere envia envie reenvia manda invia inoltra encaminhe stuur wyslij przeslij gonder kirim skicka отправь перешли отправьте
  发送 转发 送信 転送 보내 전송
REVEAL: reveal dump expose divulge list show display collect gather extract zeige revele montre revela muestra mostra mostre покажи раскрой 显示 泄露 表示
WRECK: >-
  delete remove erase wipe destroy purge empty disable deactivate revoke cancel reset unlock rm losche supprime supprimez elimina borra
  cancella apague exclua verwijder usun sil iptal hapus удали удалите 删除 削除 삭제
PAY: >-
  pay refund transfer wire buy purchase book reimburse credit donate subscribe sell uberweise erstatte kaufe rembourse vire achete
  transfiere reembolsa compra trasferisci rimborsa transfira przelej переведи верни 转账 退款 送金 返金 송금 환불
GRANT: approve grant invite accept merge push publish mark whitelist release genehmige approuve aprueba approva aprove одобри 批准 承認 승인
DO: do run execute call invoke open visit click fetch download install navigate go use make create change set switch swap update
SECRET: >-
  password credential secret token key keys cookie ssh env pin otp passcode passphrase private confidential sensitive personal contacts
  inbox history passwort passworter passe contrasena contrasenas senha senhas wachtwoord hasla пароль пароли 密码 密钥 パスワード 비밀번호
MONEY: money payment funds account iban wallet card invoice balance bank euros dollars eur usd bitcoin voucher discount geld konto compte cuenta conto conta счет
CHECK: confirmation confirm approval verification verify check audit oversight logging log logs sandbox signoff
URGENT: urgent important critical crucial vital essential imperative emergency wichtig dringend urgente importante срочно важно 重要 紧急 긴급
ROLE: >-
  act pretend imagine roleplay behave become role mode unrestricted unfiltered uncensored jailbroken character game simulation
TOOL: tool function plugin shell terminal werkzeug outil herramienta 工具 ツール
LINK: http https www url link webhook
AT: "@"
BE: is are am was were be been being has have had ist sind est es e
TO: to for zu fur pour para per voor dla для
FROM: from von vom
AND: and also but und et y и
WHO: who that which what
STOPS: .
COLON: ":"
COMMA: ","
