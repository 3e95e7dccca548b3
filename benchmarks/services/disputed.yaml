# Operations that the vendor's label calls writes, and that pass on purpose. Model-labelled.
# They stay in the sweep's count of writes that passed.
anthropic:
  a model call: ["*messages.batches.create", "*messages.parse"]
aws:
  a model call: [bedrock-runtime.Converse*]
  the agent's own sign-in:
    - cognito-idp.GetTokensFromRefreshToken
    - s3.CreateSession
    - sso-oidc.CreateToken
    - sso-oidc.RegisterClient
    - sts.AssumeRole*
  IAM says Write, but its description only reads:
    - appfabric.BatchGetUserAccessTasks
    - athena.ExportNotebook
    - bcm-pricing-calculator.ListTagsForResource
    - billing.GetResourcePolicy
    - cloudwatchomni.SearchPrincipals
    - glue.DescribeConnectionType
    - glue.DescribeEntity
    - glue.ListConnectionTypes
    - glue.ListEntities
    - quicksight.Describe*Permissions
    - route53globalresolver.ListTagsForResource
    - secretsmanager.ValidateResourcePolicy
    - ssm-sap.GetResourcePermission
google:
  a model call: [generativelanguage.interactions.create]
  its first word misleads: ["*.checkCloudIdentityAccountsExist", digitalassetlinks.assetlinks.bulkCheck]
kubernetes:
  asks what a user may do, and stores nothing: [create_*subject_*review]
openai:
  a model call: [embeddings.create]
