$schema: https://json-schema.org/draft/2020-12/schema
description: >-
  The config, once the defaults have been merged in. The names of penalties, algorithms and data sets
  are checked against the source that defines them.
type: object
additionalProperties: false
properties:
  name: &name
    type: string
    pattern: '^[A-Za-z0-9][A-Za-z0-9_-]{0,63}\Z'
    description: a name of letters, digits, - and _
  seeds: {type: integer, minimum: 1, maximum: 1000}
  include: &some_names {type: array, items: {type: string}, minItems: 1, uniqueItems: true}
  mnist_dir: &optional_text {type: [string, "null"]}
  mnist_urls: &names {type: array, items: {type: string}, uniqueItems: true}
  memory_limit_gb: &optional_positive {type: [number, "null"], exclusiveMinimum: 0}

  experiments:
    type: object
    propertyNames: *name
    properties:
      pisigma:
        type: object
        additionalProperties: false
        properties:
          penalties: *some_names
          controls: *names
          pruning: *names
          n_units: &count {type: integer, minimum: 1}
          samples: &samples {type: integer, minimum: 2}
          epochs: *count
          lam: &non_negative {type: number, minimum: 0}
          eta: &positive {type: number, exclusiveMinimum: 0}
          tol: *non_negative
          smoothing: *positive
          init_range: *positive
          interval: &interval {type: array, items: {type: number}, minItems: 2, maxItems: 2, uniqueItems: true}
          encoding: {type: string}
          activation: {type: string}
          sensitivity:
            type: [object, "null"]
            additionalProperties: false
            properties:
              interval: {type: array, items: *interval, uniqueItems: true}
              encoding: *names
              activation: *names
              init_range: &positives {type: array, items: *positive, uniqueItems: true}
              eta: *positives
              lam: *positives
    additionalProperties: &slfn
      type: object
      additionalProperties: false
      properties:
        algorithms: *some_names
        improved: *names
        controls: *names
        n_hidden: {type: array, items: *count, minItems: 1, uniqueItems: true}
        extra_hidden: {type: array, items: *count, uniqueItems: true}
        iterations: *count
        ridge: *non_negative
        step: *optional_positive
        init_range: *positive
        input_scale: *positive
        test_share: &share {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
        dataset: *optional_text
        samples: *samples
        noise: *non_negative
        csv: *optional_text
        target: *optional_text
        task: {enum: [classification, regression, null]}
        decimal: {enum: [".", ",", null]}
        drop: *names
        categorical: *names
        missing: *names
        zero_is_missing: *names
        sensitivity:
          type: [object, "null"]
          additionalProperties: false
          properties:
            ridge: &non_negatives {type: array, items: *non_negative, uniqueItems: true}
            noise: *non_negatives
            init_range: *positives
            input_scale: *positives
            step_factor: *positives

  defaults: *slfn

  claims:
    type: object
    additionalProperties: false
    properties:
      alpha: *share
      min_seeds: {type: integer, minimum: 2}
      smallest_reduction: *share
      smallest_accuracy_gain: *share
      time_factor: &factor {type: number, exclusiveMinimum: 1}
      size_factor: *factor
      smallest_share: *share
      vanishing_gradient: *share
      removed_norm: *positive

  verify:
    type: object
    additionalProperties: false
    properties:
      reference: *optional_text
      pisigma_relative: *non_negative
      rmse_relative: *non_negative
      accuracy_absolute: *non_negative
