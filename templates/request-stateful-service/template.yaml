apiVersion: scaffolder.backstage.io/v1beta3
kind: Template
metadata:
  name: request-stateful-service
  title: Request a stateful service
  description: PostgreSQL, MySQL, Redis, NATS or your own image. You choose what it must survive.
  tags: [berth, aks, storage]
spec:
  owner: group:default/platform
  type: resource
  presentation:
    buttonLabels:
      createButtonText: Open the pull request
  parameters:
    - title: Service
      required: [service]
      properties:
        service:
          title: Service
          type: object
          ui:field: BerthService
          # The field shows each error at its own input.
          ui:hideError: true
          # The review step shows only the rows that the field puts under `review`. The action checks the values.
          additionalProperties:
            ui:backstage: { review: { show: false } }
          properties:
            review:
              properties:
                what: { title: What }
                where: { title: Where }
                purpose: { title: What it is for }
                warnings: { title: Warnings }
                cost: { title: Cost }
                zoneFailure: { title: If a zone fails }
                zones: { title: Zones }
                disks: { title: Disks of each replica }
                resources: { title: CPU and memory }
                backups: { title: Backups }
                databases: { title: Databases }
                parameters: { title: Parameters }
                container: { title: Container }
                variables: { title: Variables }
                clients: { title: Who may connect }
                connection: { title: How to connect }
  steps:
    - id: berth
      name: Check the request and write the spec
      action: berth:service:create
      input:
        service: ${{ parameters.service }}
    - id: publish
      name: Open the pull request
      if: ${{ not steps.berth.output.openPullRequestUrl }}
      action: publish:github:pull-request
      input:
        repoUrl: ${{ steps.berth.output.repoUrl }}
        targetBranchName: ${{ steps.berth.output.targetBranchName }}
        branchName: ${{ steps.berth.output.branchName }}
        title: ${{ steps.berth.output.title }}
        description: ${{ steps.berth.output.description }}
        # The form sets this secret where the portal demands it. Without it, the portal's own token or app is used.
        token: ${{ secrets.GITHUB_USER_TOKEN }}
        # GitHub signs an app's commit only if it names no other author.
        forceEmptyGitAuthor: true
        # The branch is this request's alone, so all that this can replace is a twin sent at the same moment.
        update: true
  output:
    links:
      - title: Pull request
        icon: github
        url: ${{ steps.berth.output.openPullRequestUrl or steps.publish.output.remoteUrl }}
    text:
      - title: What happens next
        content: |
          Berth comments on the pull request with its plan. Once a reviewer merges it, the service starts and appears
          in the catalog. Connect to it from the cluster with:

          ${{ steps.berth.output.connection }}
