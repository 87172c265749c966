name: postfix
match:
  - programs: [postfix]
flags: [-c]
needs:
  - root: {value: $(arg 1), pick: '^start(?:-fg)?$'}
    why: starts Postfix, whose master process switches users
    advice: hand the mail to a relay outside the pod
