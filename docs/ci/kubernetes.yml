# An indexed job on the image of the Dockerfile here. Afterwards: kpack merge /results/UID/*.json
# Each job has its own folder, so that no older report stands in for one that is missing.
apiVersion: batch/v1
kind: Job
metadata:
  name: gpu-tests
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimitPerIndex: 0  # One failing shard does not stop the others.
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: tests
          image: example.org/gpu-tests:nightly
          args: [--shard, auto/8, --json, "/results/$(JOB_UID)/{shard}.json"]
          env:
            - name: JOB_UID
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}
          resources:
            limits: {nvidia.com/gpu: "1"}
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: test-results}
