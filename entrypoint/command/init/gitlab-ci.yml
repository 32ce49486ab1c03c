# Reviews each merge request. It needs the masked CI/CD variable GITLAB_TOKEN (an access token
# with the Reporter role and the api scope) and the model's key, both in the environment scope
# "quorum". A merge request can edit the CI file that it runs with: before strangers contribute,
# move this job out of their reach, as docs/gitlab.md in quorum's repository shows.
quorum:
  image: ghcr.io/OWNER/quorum:1.0.0-gitlab
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  # Nothing of the change runs here: no checkout, artifact, cache or before_script.
  needs: []
  inherit: { default: [tags], variables: false }
  variables:
    GIT_STRATEGY: empty
    QUORUM_PROFILES: +code-review # Also looks for ordinary bugs, which do not block.
  environment: { name: quorum, action: access }
  # One review of a merge request at a time, so that each knows what the last one found.
  resource_group: quorum-$CI_MERGE_REQUEST_IID
  script:
    - quorum gitlab --output codequality=gl-code-quality-report.json
  artifacts:
    when: always
    reports: { codequality: gl-code-quality-report.json }
