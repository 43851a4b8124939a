# A Spark master, two workers and a build. All of them see ./data as /data.
#   docker compose run --rm build                            builds data/demo-model from the demo's text
#   docker compose run --rm build corpus.txt -o my-model     builds data/my-model from data/corpus.txt
x-node: &node
  build: .
  volumes: ["./data:/data"]
  init: true

x-worker: &worker
  <<: *node
  depends_on: [master]
  command: spark-class org.apache.spark.deploy.worker.Worker --cores 1 --memory 1g --work-dir /tmp/spark spark://master:7077

services:
  master:
    <<: *node
    command: spark-class org.apache.spark.deploy.master.Master --host master --port 7077 --webui-port 8080
    environment:
      SPARK_MASTER_OPTS: -Dspark.master.rest.enabled=false
    ports: ["127.0.0.1:8080:8080"]

  worker-1: *worker
  worker-2: *worker

  sample:
    <<: *node
    command: dt demo -o demo

  build:
    <<: *node
    depends_on:
      worker-1: { condition: service_started }
      worker-2: { condition: service_started }
      sample: { condition: service_completed_successfully }
    entrypoint: spark-submit --master spark://master:7077 --executor-memory 1g /app/jobs/build.py
    command: demo/corpus.txt -o demo-model --overwrite
