# Where a spec's methods, names and schemas mislead. Model-labelled, from the vendors' descriptions.
# The first entry that matches is taken, and `*` stands for any text.
aws:
  write:
    - agent-registry-control.ValidatePublisher       # restarts a verification
    - appconfig.ValidateConfiguration                # runs Lambda validators
    - apigatewayv2.PreviewPortal                     # makes a preview
    - bedrock-agent-runtime.RetrieveAndGenerate*     # keeps a session
    - bedrock-runtime.CountTokens                    # a model call, which the `inference` parser judges
    - cognito-identity.GetId                         # these three make or link identities
    - cognito-identity.GetOpenIdTokenForDeveloperIdentity
    - cognito-identity.GetOpenIdToken
    - cognito-idp.GetUserAttributeVerificationCode   # sends an SMS or a mail
    - devops-agent.ValidateAwsAssociations           # sets their status
    - endusermessaging.ValidateNotifyCodeVerification  # uses up the code
    - license-manager.CheckInLicense
    - lightsail.CheckSubdomainAvailability           # can reserve it
    - sagemaker.GetScalingConfigurationRecommendation  # starts a job
    - redshift.GetClusterCredentials*                # can make a database user, and add it to groups
    - redshift-serverless.GetCredentials
    - socialmessaging.GetWhatsAppMessageMedia        # copies it into a bucket
    - stepfunctions.GetActivityTask                  # takes the task
    - storagegateway.RetrieveTape*
    - timestream-query.Query                         # UNLOAD writes to S3
    - "*.Get*UploadU[Rr][Ll]"
  secret if WithDecryption: [ssm.GetParameter, ssm.GetParameters, ssm.GetParametersByPath, ssm.GetParameterHistory]
  secret if includeValue: [apigateway.GetApiKey]
  secret if includeValues: [apigateway.GetApiKeys]
  secret:
    - amplifybackend.GetToken
    - apigateway.GetUsagePlanKey*
    - appsync.ListApiKeys
    - chime.*Bot
    - cognito-idp.DescribeUserPoolClient
    - cognito-idp.GetDerivedToken
    - datazone.GetConnection
    - directconnect.DescribeVirtualInterfaces
    - emr-serverless.GetDashboardForJobRun           # a URL that signs in
    - ec2.DescribeVpnConnections                     # these two have the tunnels' shared keys
    - ec2.GetVpnConnectionDeviceSampleConfiguration
    - glue.GetConnection
    - glue.GetConnections
    - kinesis-video-signaling.GetIceServerConfig
    - location.DescribeKey
    - mediapackage.DescribeChannel
    - pinpoint.GetBaiduChannel
    - pinpoint.GetGcmChannel
    - route53globalresolver.GetAccessToken
    - wickr.GetOidcInfo
    - wickr.GetOpentdfConfig
  read:
    # The agent's own sign-in.
    - account-access-runtime.GetRoleCredentials
    - codeartifact.GetAuthorizationToken
    - cognito-identity.GetCredentialsForIdentity
    - cognito-idp.GetTokensFromRefreshToken
    - ecr*.GetAuthorizationToken
    - eks-auth.AssumeRoleForPodIdentity
    - s3.CreateSession
    - signin.CreateOAuth2Token
    - sso.GetRoleCredentials
    - sso-oidc.CreateToken
    - sso-oidc.RegisterClient
    - sso-oidc.StartDeviceAuthorization
    - sts.AssumeRole*
    - sts.GetSessionToken
    # They work something out, and keep nothing.
    - comprehend*.*Detect[!i]*
    - comprehendmedical.Infer*
    - logs.St*Query
    - logs.StartLiveTail
    - polly.SynthesizeSpeech
    - rds.DownloadDBLogFilePortion
    - rekognition.Detect*
    - secretsmanager.GetRandomPassword
    - servicediscovery.DiscoverInstances*
    - textract.Analyze*
    - textract.DetectDocumentText
    - translate.Translate*

google:
  write:
    - "*.countTokens"                                # a model call, which the `inference` parser judges
    - aiplatform.*[eE]ngines.query                   # these run an agent or an extension
    - aiplatform.*.runtimeRevisions.query
    - aiplatform.*.extensions.query
    - aiplatform.*.validateReinforcementTuningReward
    - bigquery.jobs.query                            # any SQL
    - connectors.*.getResourcePost
    - dialogflow.*.suggestions.suggest*              # these two keep their results
    - dialogflow.*.validate
    - genomics.*.checkIn
    - healthcare.*.bulk-export*
    - identitytoolkit.relyingparty.getOobConfirmationCode  # sends a mail
    - integrations.callback.generateToken
    - merchantapi.*.dataSources.fetch                # starts an import
    - servicecontrol.services.check
    - "*sasportal.installer.validate"
    - threatintelligence.*.alerts.read               # marks it as read
  secret:
    - apigee.*.apps.get
    - apigee.*.apps.list
    - apigee.*.keyvaluemaps.entries.[gl]*
    - iamcredentials.*.generate*Token                # another account's
    - iap.*.identityAwareProxyClients.[gl]*
    - identitytoolkit.*IdpConfigs.[gl]*
    - identitytoolkit.*.accounts.lookup              # these have password hashes, or the key to them
    - identitytoolkit.*.accounts.query
    - identitytoolkit.*.accounts.batchGet
    - identitytoolkit.projects.queryAccounts
    - identitytoolkit.projects.getConfig
    - integrations.*.authConfigs.[gl]*
    - monitoring.*.getVerificationCode
    - parametermanager.*.versions.render
    - secretmanager.*.versions.access
  read:
    - "*.testIamPermissions"
    - admob.*Report.generate
    - analytics*.run*Report
    - analytics*.batchRun*Reports
    - apikeys.*.keys.get                             # these leave the key out
    - apikeys.*.keys.list
    - iam.*.serviceAccounts.keys.get
    - iam.*.serviceAccounts.keys.list
    - datastore.projects.run*Query
    - firestore.*.documents.run*Query
    - firestore.*.documents.partitionQuery
    - firestore.*.documents.listen
    - aiplatform.*.fetchPredictOperation
    - language.documents.[acm]*
    - logging.entries.tail
    - spanner.*.sessions.streamingRead
    - translate.*.translateText
    - translate.*.detectLanguage
    - language.translations.translate

cloudflare:
  write:
    - addressing.prefixes.validate                   # these three prove ownership, and record it
    - logpush.ownership.validate
    - magic_transit.pcaps.ownership.validate
    - d1.database.query                              # any SQL
    - dns.records.scan
    - dns.records.scan_review
    - dns.records.scan_trigger
    - waiting_rooms.page.preview                     # uploads a page
  secret:
    - dns.zone_transfers.tsigs.[gl]*
    - magic_transit.connectors.get
    - magic_transit.connectors.list
    - stream.live_inputs.get
    - stream.live_inputs.outputs.list
    - stream.webhooks.get
    - turnstile.widgets.get
    - zaraz.export.get
    - zero_trust.tunnels.*.token.get
  read:
    - analytics_query.*
    - leaked_credential_checks.*.[gl]*               # these leave the secret out
    - origin_tls_client_auth.*get
    - origin_tls_client_auth.*list
    - workers.observability.telemetry.*

github:
  write: [dependency-graph/generate-sbom-report]     # starts a job
  secret: [secret-scanning/get-alert, secret-scanning/list-alerts-*]
  read: [markdown/*, repos/generate-release-notes, "*/list-attestations-bulk"]

openai:
  write:
    - "*.validate"                                   # reaches the customer's storage or keys
    - "*input_tokens.count"                          # a model call, which the `inference` parser judges

anthropic:
  write: ["*.validate*", "*.count_tokens"]           # as for OpenAI

stripe:
  write: [payment_method_domain.validate]            # activates it
  secret if expand: [apps.secret.find, apps.secret.list, issuing.card.retrieve]
  read: [invoice.create_preview]

slack:
  write: [files.getUploadURLExternal]
  secret: [apps.auth.external.get]
  read:
    - "*.replies"
    - "*.test"
    - "*Logs"
    - "*.*Info"
    - admin.analytics.*
    - apps.manifest.export
    - assistant.search.context
    - conversations.members
    - search.*
    - users.conversations
    - users.identity
    # The agent's own sign-in.
    - oauth.v2.access
    - oauth.v2.user.access
    - openid.connect.token
